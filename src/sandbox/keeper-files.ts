import type { Layer } from './sandbox.js';

/** Paths are absolute, except in `scan` and `take`, where they are relative to the working folder. Bytes are base64. */
export type FileRequest =
  | Prepare
  | { type: 'read'; path: string; maxBytes: number }
  | { type: 'write'; path: string; data: string; executable?: boolean }
  | { type: 'remove'; path: string }
  | { type: 'scan' }
  | { type: 'take'; paths: string[] };

type Prepare = { type: 'prepare'; project: string; files: Record<string, string>; layers: Layer[] };

export type Taken = { path: string } & (
  | { kind: 'file'; data: string; executable: boolean }
  | { kind: 'link'; target: string }
  | { kind: 'deleted' | 'too-large' }
);

/** The keeper's work on files, and its memory of the working folder. Like the keeper, it is passed as text. */
export function keeperFiles(load: NodeJS.Require, scratch: string): (request: FileRequest) => unknown {
  const fs: typeof import('node:fs') = load('node:fs');
  const { dirname, relative }: typeof import('node:path') = load('node:path');
  const { execFileSync }: typeof import('node:child_process') = load('node:child_process');
  const { O_WRONLY, O_NONBLOCK, O_CREAT, O_TRUNC, O_NOFOLLOW } = fs.constants;
  const workDir = `${scratch}/project`;
  const most = { scanned: 500_000, files: 10_000, fileBytes: 16 * 2 ** 20, bytes: 64 * 2 ** 20 };
  let layered = new Set<string>();
  /** The stamp of each file, as Surefoot last knew it. */
  let known = new Map<string, string>();

  /** On macOS the keeper is outside the policy, so it must not follow a program's link out of the box. */
  function staysInside(path: string): boolean {
    if (!fs.existsSync(path)) return staysInside(dirname(path));
    return `${fs.realpathSync(path)}/`.startsWith(`${scratch}/`);
  }

  function enter(folder: string): void {
    if (!staysInside(folder)) throw new Error('It lies behind a link that leaves the box.');
    fs.mkdirSync(folder, { recursive: true });
  }

  /** Null unless a file or a link is there. No program can set the time of the last change. */
  function stampOf(path: string): string | null {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    return stats?.isFile() || stats?.isSymbolicLink()
      ? `${stats.ino} ${stats.size} ${stats.mode} ${stats.ctimeMs}`
      : null;
  }

  function stamps(): Map<string, string> {
    const found = new Map<string, string>();
    const folders = fs.lstatSync(workDir, { throwIfNoEntry: false })?.isDirectory() ? [''] : [];
    for (const folder of folders) {
      try {
        for (const entry of fs.readdirSync(`${workDir}/${folder}`, { withFileTypes: true })) {
          const path = folder + entry.name;
          if (entry.name === '.git' || layered.has(path)) continue;
          if (entry.isDirectory()) folders.push(`${path}/`);
          const stamp = entry.isDirectory() ? null : stampOf(`${workDir}/${path}`);
          if (stamp) found.set(path, stamp);
        }
      } catch {
        // A folder that cannot be read has not lost its files.
        for (const [path, stamp] of known) if (path.startsWith(folder)) found.set(path, stamp);
      }
      if (found.size + folders.length > most.scanned) throw new Error(`It holds more than ${most.scanned} files.`);
    }
    return found;
  }

  function scan(): string[] {
    const now = stamps();
    return [...new Set([...known.keys(), ...now.keys()])].filter((path) => known.get(path) !== now.get(path)).sort();
  }

  function take(paths: string[]): Taken[] {
    let room = most.bytes;
    return paths.map((path, index): Taken => {
      const full = `${workDir}/${path}`;
      const folder = dirname(full);
      const direct = fs.existsSync(`${folder}/`) && fs.realpathSync(folder) === folder;
      const stamp = direct ? stampOf(full) : null;
      if (!stamp) {
        known.delete(path);
        return { path, kind: 'deleted' };
      }
      known.set(path, stamp);
      const stats = fs.lstatSync(full);
      if (stats.isSymbolicLink()) return { path, kind: 'link', target: fs.readlinkSync(full) };
      if (index >= most.files || stats.size > Math.min(room, most.fileBytes)) return { path, kind: 'too-large' };
      room -= stats.size;
      if (!(stats.mode & 0o400)) {
        fs.chmodSync(full, stats.mode | 0o400);
        known.set(path, stampOf(full) ?? stamp);
      }
      return { path, kind: 'file', data: fs.readFileSync(full, 'base64'), executable: (stats.mode & 0o100) !== 0 };
    });
  }

  function write(path: string, content: string | Buffer, executable?: boolean): void {
    enter(dirname(path));
    // Without O_NONBLOCK, a named pipe at this path would hang the keeper.
    const fd = fs.openSync(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_NOFOLLOW);
    try {
      fs.writeFileSync(fd, content);
      if (executable !== undefined) fs.fchmodSync(fd, executable ? 0o755 : 0o644);
    } finally {
      fs.closeSync(fd);
    }
    const name = relative(workDir, path);
    const unseen = name.split('/').includes('.git') || [...layered].some((layer) => name.startsWith(`${layer}/`));
    if (!name.startsWith('../') && !unseen) known.set(name, stampOf(path) ?? '');
  }

  function remove(path: string): void {
    if (!staysInside(dirname(path))) throw new Error('It lies behind a link that leaves the box.');
    if (fs.existsSync(`${dirname(path)}/`)) fs.rmSync(path, { recursive: true, force: true });
    const name = relative(workDir, path);
    for (const each of known.keys()) if (`${each}/`.startsWith(`${name}/`)) known.delete(each);
  }

  function read(path: string, maxBytes: number): string | null {
    if (!fs.existsSync(path) || !staysInside(path) || !fs.statSync(path).isFile()) return null;
    if (fs.statSync(path).size > maxBytes) throw new Error(`${path} is larger than ${maxBytes} bytes.`);
    return fs.readFileSync(path, 'base64');
  }

  function prepare({ project, files, layers }: Prepare): void {
    const copy = (flags: string, from: string, to: string): unknown =>
      execFileSync('cp', [flags, `${from}/.`, to], { stdio: 'pipe' });
    for (const folder of [workDir, `${scratch}/home`]) fs.mkdirSync(folder, { recursive: true });
    for (const { from, at } of layers) {
      enter(at);
      // Build tools judge their caches by the files' times. With -c, macOS shares the blocks.
      const mounted = fs.statSync(at).dev !== fs.statSync(scratch).dev;
      if (!mounted) copy(process.platform === 'darwin' ? '-RPpc' : '-RPp', from, at);
    }
    for (const [path, text] of Object.entries(files)) write(path, text);
    if (project) copy('-RP', project, workDir);
    layered = new Set(layers.map(({ at }) => relative(workDir, at)));
    known = stamps();
  }

  return (request) => {
    if (request.type === 'prepare') return prepare(request);
    if (request.type === 'read') return read(request.path, request.maxBytes);
    if (request.type === 'write') return write(request.path, Buffer.from(request.data, 'base64'), request.executable);
    if (request.type === 'remove') return remove(request.path);
    return request.type === 'scan' ? scan() : take(request.paths);
  };
}
