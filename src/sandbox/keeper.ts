/** Surefoot and a box's keeper exchange these as lines of JSON, each with the `id` of its request. Bytes are base64. */
export type Request =
  | { type: 'prepare'; project: string; workDir: string; home: string; files: Record<string, string> }
  | Start
  | { type: 'kill' }
  | { type: 'read'; path: string; maxBytes: number }
  | { type: 'write'; path: string; data: string };

/** A null `stdin` leaves the input open. */
type Start = { type: 'start'; argv: string[]; cwd: string; env: object; stdin: string | null; outputBytes: number };

export type Answer =
  | { type: 'started'; pid: number }
  | { type: 'stdout' | 'stderr'; data: string }
  | { type: 'exit'; code: number | null; signal: string | null; flooded: boolean }
  | { type: 'done'; data: string | null }
  | { type: 'error'; message: string };

/** With `ownsAllProcesses` the box has its own process table, so every other process in sight belongs to it. */
type KeeperOptions = { scratch: string; ownsAllProcesses: boolean };

/**
 * The one process that lives as long as a box: it starts commands and moves files, from inside. When its input
 * closes, even because Surefoot was killed, it clears the box. It is run by `scriptCommand`.
 */
export function keeper(load: NodeJS.Require, { scratch, ownsAllProcesses }: KeeperOptions): void {
  const fs: typeof import('node:fs') = load('node:fs');
  const { dirname }: typeof import('node:path') = load('node:path');
  const { Socket }: typeof import('node:net') = load('node:net');
  const { spawn, execFileSync }: typeof import('node:child_process') = load('node:child_process');
  const { O_RDONLY, O_WRONLY, O_NONBLOCK, O_CREAT, O_TRUNC, O_NOFOLLOW } = fs.constants;
  const groups = new Map<number, number>();
  const markOf = (id: number): string => `${process.pid}.${id}.`;
  const send = (id: number, answer: Answer): void =>
    void process.stdout.write(`${JSON.stringify({ id, ...answer })}\n`);

  function attempt(action: () => unknown): void {
    try {
      action();
    } catch {
      // The process or file is already gone.
    }
  }

  function kill(id: number): void {
    const group = groups.get(id);
    if (group === undefined) return;
    attempt(() => process.kill(-group, 'SIGKILL'));
    const others = ownsAllProcesses && groups.size === 1 && process.pid === 2;
    if (others) {
      attempt(() => process.kill(-1, 'SIGKILL'));
      return;
    }
    // A daemon leaves its process group, but keeps its environment.
    const pids = fs.existsSync('/proc/self') ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
    for (const pid of pids) {
      attempt(() => {
        const marked = fs.readFileSync(`/proc/${pid}/environ`).includes(`SUREFOOT_COMMAND=${markOf(id)}`);
        if (marked) process.kill(Number(pid), 'SIGKILL');
      });
    }
  }

  /** Node's own pipes are sockets, on which a program cannot open /dev/stdin or /dev/stdout. */
  function openStreams(stdin: string | null): { child: number[]; ours: number[] } {
    fs.mkdirSync(scratch, { recursive: true });
    const dir = fs.mkdtempSync(`${scratch}/io-`);
    const [input, outputs] = [`${dir}/in`, [`${dir}/out`, `${dir}/err`]];
    execFileSync('mkfifo', stdin === null ? [input, ...outputs] : outputs, { stdio: 'ignore' });
    if (stdin !== null) fs.writeFileSync(input, stdin);
    const ours = outputs.map((path) => fs.openSync(path, O_RDONLY | O_NONBLOCK));
    const child = [fs.openSync(input, stdin === null ? 'r+' : 'r'), ...outputs.map((p) => fs.openSync(p, O_WRONLY))];
    fs.rmSync(dir, { recursive: true });
    return { child, ours };
  }

  function start(id: number, { argv, cwd, env, stdin, outputBytes }: Start): void {
    if (!fs.existsSync(cwd)) throw new Error(`The folder ${cwd} does not exist.`);
    const streams = openStreams(stdin);
    let flooded = false;
    const sockets = streams.ours.map((fd) => new Socket({ fd, readable: true, writable: false }));
    const drained = sockets.map((socket, index) => {
      let room = outputBytes;
      socket.on('data', (chunk: Buffer) => {
        const data = chunk.subarray(0, room).toString('base64');
        send(id, { type: index === 0 ? 'stdout' : 'stderr', data });
        room -= chunk.length;
        if (room >= 0) return;
        flooded = true;
        kill(id);
        socket.destroy();
      });
      return new Promise((resolve) => socket.on('close', resolve).on('error', resolve));
    });
    try {
      const options = { cwd, env: { ...env, SUREFOOT_COMMAND: markOf(id) }, stdio: streams.child, detached: true };
      const child = spawn(argv[0] ?? '', argv.slice(1), options);
      child.on('error', (error) => send(id, { type: 'error', message: error.message }));
      if (child.pid === undefined) return;
      groups.set(id, child.pid);
      send(id, { type: 'started', pid: child.pid });
      child.on('exit', async (code, signal) => {
        kill(id);
        groups.delete(id);
        await Promise.race([Promise.all(drained), new Promise((resolve) => setTimeout(resolve, 500))]);
        for (const socket of sockets) socket.destroy();
        send(id, { type: 'exit', code, signal, flooded });
      });
    } finally {
      for (const fd of streams.child) fs.closeSync(fd);
    }
  }

  /** On macOS the keeper is outside the policy, so it must not follow a program's link out of the box. */
  function staysInside(path: string): boolean {
    if (!fs.existsSync(path)) return staysInside(dirname(path));
    return `${fs.realpathSync(path)}/`.startsWith(`${scratch}/`);
  }

  function write(path: string, content: string | Buffer): void {
    if (!staysInside(dirname(path))) throw new Error('It lies behind a link that leaves the box.');
    fs.mkdirSync(dirname(path), { recursive: true });
    // Without O_NONBLOCK, a named pipe at this path would hang the keeper.
    const fd = fs.openSync(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_NOFOLLOW);
    try {
      fs.writeFileSync(fd, content);
    } finally {
      fs.closeSync(fd);
    }
  }

  function read(path: string, maxBytes: number): string | null {
    if (!fs.existsSync(path) || !staysInside(path) || !fs.statSync(path).isFile()) return null;
    if (fs.statSync(path).size > maxBytes) throw new Error(`${path} is larger than ${maxBytes} bytes.`);
    return fs.readFileSync(path, 'base64');
  }

  function handle(id: number, request: Request): void {
    if (request.type === 'start') start(id, request);
    else if (request.type === 'kill') kill(id);
    else if (request.type === 'read') send(id, { type: 'done', data: read(request.path, request.maxBytes) });
    else {
      if (request.type === 'write') write(request.path, Buffer.from(request.data, 'base64'));
      else {
        for (const dir of [request.workDir, request.home]) fs.mkdirSync(dir, { recursive: true });
        for (const [path, text] of Object.entries(request.files)) write(path, text);
        if (request.project) execFileSync('cp', ['-RP', `${request.project}/.`, request.workDir], { stdio: 'pipe' });
      }
      send(id, { type: 'done', data: null });
    }
  }

  function leave(): void {
    for (const id of groups.keys()) kill(id);
    if (!ownsAllProcesses) {
      attempt(() => execFileSync('chmod', ['-R', 'u+rwX', scratch], { stdio: 'ignore' }));
      attempt(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
    }
    process.exit(0);
  }

  // A project's script that ends every `node` must not end the box, and SIGUSR1 must not open a debugger.
  process.title = 'surefoot-box';
  process.on('SIGUSR1', () => {});
  process.stdout.on('error', leave);
  const { createInterface }: typeof import('node:readline') = load('node:readline');
  createInterface({ input: process.stdin })
    .on('close', leave)
    .on('line', (line) => {
      const { id, ...request } = JSON.parse(line);
      try {
        handle(id, request);
      } catch (error) {
        send(id, { type: 'error', message: (error as Error).message });
      }
    });
}
