import { type FileRequest, keeperFiles } from './keeper-files.js';
import { scriptCommand } from './script.js';

/** Surefoot and a box's keeper exchange these as lines of JSON, each with the `id` of its request. Bytes are base64. */
export type Request =
  | FileRequest
  | Start
  /** Ends the connection with that `id`, or the command and all that it started. */
  | { type: 'kill' }
  /** Ends what finished commands have left in the background. */
  | { type: 'sweep' }
  /** Opens a connection on the box's loopback. What it receives is answered as `stdout`, and its end as `done`. */
  | { type: 'connect'; host: string; port: number }
  /** For the connection with that `id`. Null is the end of what it is sent. */
  | { type: 'pass'; data: string | null };

export interface Start {
  type: 'start';
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** Null leaves the input open. */
  stdin: string | null;
  outputBytes: number;
  /** One of the box's own servers: it is not ended for printing too much, and is asked to quit before it is killed. */
  lasting?: boolean;
}

export type Answer =
  | { type: 'started'; pid: number }
  | { type: 'stdout' | 'stderr'; data: string }
  /** With `left`, its process group lives on. */
  | { type: 'exit'; code: number | null; signal: string | null; flooded: boolean; left: boolean }
  | { type: 'done'; data: unknown }
  | { type: 'error'; message: string };

/** With `ownsAllProcesses` the box has its own process table, so every other process in sight belongs to it. */
type KeeperOptions = { scratch: string; ownsAllProcesses: boolean };

export const keeperCommand = (options: KeeperOptions): string[] => scriptCommand(keeper, options, keeperFiles);

/**
 * The one process that lives as long as a box: it starts commands and moves files, from inside. When its input
 * closes, even because Surefoot was killed, it clears the box.
 */
function keeper(load: NodeJS.Require, { scratch, ownsAllProcesses }: KeeperOptions, files: typeof keeperFiles): void {
  const fs: typeof import('node:fs') = load('node:fs');
  const { Socket }: typeof import('node:net') = load('node:net');
  const { setTimeout: sleep }: typeof import('node:timers/promises') = load('node:timers/promises');
  const { spawn, execFileSync }: typeof import('node:child_process') = load('node:child_process');
  const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
  const handleFiles = files(load, scratch);
  /** The process group of each command, for as long as it has a member. */
  const groups = new Map<number, number>();
  const [running, lastingIds] = [new Set<number>(), new Set<number>()];
  const connections = new Map<number, InstanceType<typeof Socket>>();
  const mark = `${process.pid}.`;
  const send = (id: number, answer: Answer): void =>
    void process.stdout.write(`${JSON.stringify({ id, ...answer })}\n`);

  /** False if the process or file is already gone. */
  function attempt(action: () => unknown): boolean {
    try {
      action();
      return true;
    } catch {
      return false;
    }
  }

  function forgetEmptyGroups(): void {
    for (const [id, group] of groups)
      if (!running.has(id) && !attempt(() => process.kill(-group, 0))) groups.delete(id);
  }

  function kill(chosen: (id: number) => boolean): void {
    for (const [id, group] of groups) if (chosen(id)) attempt(() => process.kill(-group, 'SIGKILL'));
    // A daemon leaves its process group, but keeps its environment.
    const pids = fs.existsSync('/proc/self') ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
    for (const pid of pids) {
      attempt(() => {
        const [, id] = fs.readFileSync(`/proc/${pid}/environ`, 'latin1').split(`SUREFOOT_COMMAND=${mark}`);
        if (id && chosen(Number.parseInt(id, 10))) process.kill(Number(pid), 'SIGKILL');
      });
    }
  }

  function sweep(): void {
    if (ownsAllProcesses && running.size === 0 && process.pid === 2) attempt(() => process.kill(-1, 'SIGKILL'));
    else kill((id) => !running.has(id));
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

  function start(id: number, { argv, cwd, env, stdin, outputBytes, lasting }: Start): void {
    if (!fs.existsSync(cwd)) throw new Error(`The folder ${cwd} does not exist.`);
    const streams = openStreams(stdin);
    let flooded = false;
    let ended = false;
    const outputs = streams.ours.map((fd, index) => {
      let room = outputBytes;
      // What comes after the end is read and dropped, so that a process in the background can go on printing.
      function forward(chunk: Buffer): void {
        if (ended || room < 0) return;
        send(id, { type: index === 0 ? 'stdout' : 'stderr', data: chunk.subarray(0, room).toString('base64') });
        room -= chunk.length;
        if (room >= 0 || lasting) return;
        flooded = true;
        kill((each) => each === id);
      }
      const socket = new Socket({ fd, readable: true, writable: false }).on('data', forward).on('error', () => {});
      /** All that the command printed is in the pipe by now, though a process that it left may hold the pipe open. */
      function drain(): void {
        const rest = Buffer.allocUnsafe(2 ** 20);
        if (!socket.destroyed) attempt(() => forward(rest.subarray(0, fs.readSync(fd, rest))));
      }
      return { drain, closed: new Promise((resolve) => socket.on('close', resolve)) };
    });
    try {
      const options = { cwd, env: { ...env, SUREFOOT_COMMAND: `${mark}${id}.` }, stdio: streams.child, detached: true };
      const child = spawn(argv[0] ?? '', argv.slice(1), options);
      child.on('error', (error) => send(id, { type: 'error', message: error.message }));
      if (child.pid === undefined) return;
      groups.set(id, child.pid);
      running.add(id);
      if (lasting) lastingIds.add(id);
      send(id, { type: 'started', pid: child.pid });
      child.on('exit', async (code, signal) => {
        running.delete(id);
        // A filter such as `> >(tee log)` prints its last a moment after the command.
        await Promise.race([Promise.all(outputs.map(({ closed }) => closed)), sleep(50)]);
        for (const { drain } of outputs) drain();
        ended = true;
        forgetEmptyGroups();
        send(id, { type: 'exit', code, signal, flooded, left: groups.has(id) });
      });
    } finally {
      for (const fd of streams.child) fs.closeSync(fd);
    }
  }

  function connect(id: number, { host, port }: { host: string; port: number }): void {
    const socket = new Socket().connect(port, host);
    connections.set(id, socket);
    socket.on('data', (chunk) => send(id, { type: 'stdout', data: chunk.toString('base64') }));
    socket.on('error', ({ message }) => send(id, { type: 'error', message }));
    socket.on('close', () => {
      connections.delete(id);
      send(id, { type: 'done', data: null });
    });
  }

  function pass(id: number, data: string | null): void {
    if (data === null) connections.get(id)?.end();
    else connections.get(id)?.write(data, 'base64');
  }

  function handle(id: number, request: Request): void {
    if (request.type === 'start') start(id, request);
    else if (request.type === 'connect') connect(id, request);
    else if (request.type === 'pass') pass(id, request.data);
    else if (request.type === 'kill' && connections.has(id)) connections.get(id)?.destroy();
    else if (request.type === 'kill') kill((each) => each === id);
    else send(id, { type: 'done', data: request.type === 'sweep' ? sweep() : handleFiles(request) });
  }

  async function leave(): Promise<void> {
    if (!ownsAllProcesses) {
      // A PostgreSQL that is killed leaves its shared memory behind, of which macOS has little.
      const servers = (): [number, number][] => [...groups].filter(([id]) => lastingIds.has(id) && running.has(id));
      for (const [, group] of servers()) attempt(() => process.kill(group, 'SIGINT'));
      for (let waited = 0; waited < 2000 && servers().length > 0; waited += 20) await sleep(20);
      kill(() => true);
      attempt(() => execFileSync('chmod', ['-R', 'u+rwX', scratch], { stdio: 'ignore' }));
      attempt(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
    }
    process.exit(0);
  }

  // The number of a group that has ended can be given to a stranger.
  setInterval(forgetEmptyGroups, 500);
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
