import { stripVTControlCharacters } from 'node:util';
import { hashValue } from '../core/hash.js';
import { differing, type Snapshot, type Workspace } from '../core/snapshot.js';
import type { Ran, Setting, Shell } from '../core/tools.js';
import { ignoredIn } from '../project/ignore.js';
import { checkPath } from '../project/paths.js';
import { standIns } from '../project/secrets.js';
import type { Box } from '../sandbox/sandbox.js';
import { limits } from '../toolchains/printed.js';
import { type Bench, inBox } from './bench.js';
import type { Checker } from './checker.js';
import { browse, screenTools } from './probes/browse.js';

interface Session {
  box: Box;
  bench: Bench;
  /** What the box's folder holds. */
  snapshot: Snapshot;
  environment: string;
  close(): Promise<void>;
}

/** A role's own box: the project in its real environment, with its secrets masked. */
export function openShell(checker: Checker, workspace: Workspace, signal: AbortSignal): Shell {
  let session: Session | undefined;

  async function open(setting: Setting, environment: string): Promise<Session> {
    const extra = await screenTools();
    return new Promise((opened, failed) => {
      const hold = (bench: Bench, box: Box): Promise<void> =>
        new Promise((release) => {
          const close = (): Promise<void> => {
            release();
            return lent;
          };
          opened({ box, bench, snapshot: setting.snapshot, environment, close });
        });
      const lent = checker
        .lend({ ...setting, masked: true }, (bench) => inBox(bench, (box) => hold(bench, box), extra), signal)
        .catch(failed);
    });
  }

  async function close(): Promise<void> {
    await session?.close();
    session = undefined;
  }

  async function broughtTo(setting: Setting): Promise<Session> {
    const { snapshot } = setting;
    const environment = hashValue(setting.packages);
    if (session?.environment !== environment) await close();
    session ??= await open(setting, environment);
    const texts = await workspace.files(snapshot);
    for (const path of differing(session.snapshot, snapshot)) {
      const text = texts.get(path);
      const content = text?.match(standIns) ? text : await workspace.bytes(snapshot, path);
      if (content === null) await session.box.remove(path);
      else await session.box.write(path, content, snapshot[path] ?? undefined);
    }
    session.snapshot = snapshot;
    return session;
  }

  /** What the commands left in the folder, apart from what the project ignores. */
  async function collect(open: Session): Promise<Pick<Ran, 'proposed' | 'remarks'>> {
    const files = await workspace.files(open.snapshot);
    const unread = await workspace.unread(open.snapshot);
    const changes = await open.box.changes(async (paths) => {
      const rules = new Map(files);
      for (const path of paths.filter((one) => /(?:^|\/)\.gitignore$/.test(one)))
        rules.set(path, Buffer.from((await open.box.read(path)) ?? []).toString());
      const ignored = ignoredIn(rules, paths);
      const isOurs = (path: string): boolean => path.startsWith('.surefoot-');
      return paths.filter((path) => files.has(path) || unread.has(path) || !(ignored.has(path) || isOurs(path)));
    });
    const contents = new Map<string, Uint8Array | null>();
    const lost: string[] = [];
    for (const change of changes) {
      const checked = checkPath(change.path);
      if ('problem' in checked || checked.path !== change.path) lost.push(JSON.stringify(change.path));
      else if (change.kind === 'file' || change.kind === 'deleted')
        contents.set(change.path, change.kind === 'file' ? change.bytes : null);
      else lost.push(change.path);
    }
    const proposed = { ...(await workspace.write(open.snapshot, contents)) };
    for (const change of changes) {
      const file = proposed[change.path];
      if (file && change.kind === 'file') proposed[change.path] = { ...file, executable: change.executable };
    }
    open.snapshot = proposed;
    return {
      proposed,
      remarks:
        lost.length > 0 ? [`[not kept, as links, too large or oddly named: ${lost.slice(0, 10).join(', ')}]`] : [],
    };
  }

  const told = (text: string, { box }: Session): Promise<string> =>
    workspace.mask(stripVTControlCharacters(text).replaceAll(`${box.workDir}/`, ''));

  return {
    close,
    async run(setting, command, timeMs) {
      const open = await broughtTo(setting);
      const exit = await open.box.run({ argv: ['bash', '-c', `exec 2>&1\n${command}`], timeMs });
      signal.throwIfAborted();
      const { proposed, remarks } = await collect(open);
      if (exit.limit) remarks.push(`[${limits[exit.limit].detail}]`);
      return {
        code: exit.limit ? null : exit.code,
        output: await told(exit.stdout + exit.stderr, open),
        proposed,
        remarks,
      };
    },
    async browse(setting, visit) {
      const open = await broughtTo(setting);
      const files = await workspace.files(setting.snapshot);
      const seen = await browse(open.box, { ...open.bench, project: { ...open.bench.project, files } }, visit);
      // What the program stored is not the work of the next command.
      if (!visit.url) await open.box.changes((paths) => paths.filter((path) => !files.has(path)));
      return { ...seen, text: await told(seen.text, open) };
    },
  };
}
