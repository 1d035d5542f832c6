import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Request } from './keeper.js';
import { type Meter, refusedLimit } from './limits.js';
import type { Exit, Limits, Running } from './sandbox.js';

interface Channel {
  /** `listen` gets every answer to the request. The last is `exit`, `done` or `error`, even if the keeper dies. */
  send(request: Request, listen: (answer: Answer) => void): number;
  /** Says more about an earlier request. */
  tell(id: number, request: Request): void;
  closed: Promise<void>;
}

export function openChannel(keeper: ChildProcessWithoutNullStreams): Channel {
  const listeners = new Map<number, (answer: Answer) => void>();
  let lastId = 0;
  let complaint = '';
  let alive = true;

  function deliver({ id, ...answer }: Answer & { id: number }): void {
    const listen = listeners.get(id);
    if (['exit', 'done', 'error'].includes(answer.type)) listeners.delete(id);
    listen?.(answer);
  }
  const refuse = (id: number): void =>
    deliver({ type: 'error', id, message: complaint.trim() || 'The box has ended.' });
  const post = (request: object): void => void keeper.stdin.write(`${JSON.stringify(request)}\n`);

  // A broken pipe means that the keeper is gone, which `close` reports.
  keeper.stdin.on('error', () => {});
  keeper.on('error', (error) => (complaint = error.message));
  keeper.stderr.on('data', (chunk) => (complaint = `${complaint}${chunk}`.slice(-2000)));
  createInterface({ input: keeper.stdout }).on('line', (line) => {
    try {
      deliver(JSON.parse(line));
    } catch {
      // Half a line is what a killed keeper leaves.
      keeper.stdin.end();
    }
  });

  return {
    send(request, listen) {
      const id = ++lastId;
      listeners.set(id, listen);
      if (alive) post({ ...request, id });
      else queueMicrotask(() => refuse(id));
      return id;
    },
    tell: (id, request) => post({ ...request, id }),
    closed: new Promise((resolve) => {
      keeper.on('close', () => {
        alive = false;
        for (const id of listeners.keys()) refuse(id);
        resolve();
      });
    }),
  };
}

/** A connection within the box, carried through the keeper. */
export function connect(channel: Channel, address: { host: string; port: number }): Duplex {
  const tell = (request: Request, done: () => void): void => {
    channel.tell(id, request);
    done();
  };
  const stream = new Duplex({
    read() {},
    write: (chunk: Buffer, _encoding, done) => tell({ type: 'pass', data: chunk.toString('base64') }, done),
    final: (done) => tell({ type: 'pass', data: null }, done),
    destroy: (error, done) => tell({ type: 'kill' }, () => done(error)),
  });
  const id = channel.send({ type: 'connect', ...address }, (answer) => {
    if (answer.type === 'stdout') stream.push(answer.data, 'base64');
    else if (answer.type === 'error') stream.destroy(new Error(answer.message));
    else stream.push(null);
  });
  return stream;
}

export interface Supervision {
  channel: Channel;
  meter: Meter;
  limits: Limits;
  /** The disk use of the fresh copy, which does not count. */
  projectBytes: number;
  /** The process groups of the box's commands and of what they left. */
  groups: Set<number>;
  /** How many commands are being watched, and how many there have been. */
  commands: { running: number; started: number };
  closed: boolean;
  /** Ends the whole box by force. */
  destroy(): void;
}

/** How long a keeper may take to end a command before its box is ended instead. */
const patienceMs = 5000;

async function capPassed({ meter, limits, groups }: Supervision, diskCap: number): Promise<Exit['limit']> {
  const load = await meter.load([...groups]);
  if (load.processes > limits.processes) return 'processes';
  if (load.memoryBytes > limits.memoryBytes) return 'memory';
  return (await meter.diskBytes()) > diskCap ? 'disk' : null;
}

const sweep = ({ channel }: Supervision): void => void channel.send({ type: 'sweep' }, () => {});

/** Holds what lives in the background to the caps, until the next command takes over. */
async function watchBackground(box: Supervision, diskCap: number): Promise<void> {
  const { started } = box.commands;
  for (;;) {
    await sleep(box.meter.everyMs * 4, undefined, { ref: false });
    if (box.closed || box.commands.running > 0 || box.commands.started !== started) return;
    if (await capPassed(box, diskCap)) return sweep(box);
  }
}

/** Starts one command and holds it to the box's limits. */
export async function supervise(box: Supervision, request: Request, timeMs: number): Promise<Running> {
  const { channel, meter, limits, groups } = box;
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const output = (): Pick<Exit, 'stdout' | 'stderr'> => ({
    stdout: Buffer.concat(chunks.stdout).toString(),
    stderr: Buffer.concat(chunks.stderr).toString(),
  });
  let limit: Exit['limit'] = null;
  let over = false;
  let group = 0;
  let id = 0;
  let lastResort: NodeJS.Timeout | undefined;

  // A command that only tidies a full box is not blamed for it.
  const diskCap = Math.max(box.projectBytes + limits.diskBytes, await meter.diskBytes());
  const diskIsFull = async (): Promise<boolean> => (await meter.diskBytes()) > diskCap;

  function end(reason: Exit['limit']): void {
    if (over || lastResort) return;
    limit = reason;
    channel.tell(id, { type: 'kill' });
    lastResort = setTimeout(box.destroy, patienceMs);
  }

  async function watch(): Promise<void> {
    for (await sleep(meter.everyMs); !over; await sleep(meter.everyMs)) {
      const passed = await capPassed(box, diskCap);
      if (passed) end(passed);
    }
  }

  box.commands.running++;
  box.commands.started++;
  const finished = new Promise<Answer>((resolve) => {
    id = channel.send(request, (answer) => {
      if (answer.type === 'stdout' || answer.type === 'stderr') {
        chunks[answer.type].push(Buffer.from(answer.data, 'base64'));
      } else if (answer.type === 'started') {
        group = answer.pid;
        groups.add(group);
      } else resolve(answer);
    });
  });
  // A longer delay would overflow the timer and fire at once.
  const timer = setTimeout(() => end('time'), Math.min(timeMs, 2 ** 31 - 1));
  void watch();

  const exited = finished.then(async (answer): Promise<Exit> => {
    over = true;
    clearTimeout(timer);
    clearTimeout(lastResort);
    box.commands.running--;
    if (answer.type !== 'exit' || !answer.left) groups.delete(group);
    // These caps are the whole box's, so the cause may be in the background.
    if (limit && limit !== 'time') sweep(box);
    else void watchBackground(box, diskCap);
    const { stdout, stderr } = output();
    if (answer.type !== 'exit') {
      const message = answer.type === 'error' ? answer.message : '';
      return { code: group ? null : 126, stdout, stderr: `${stderr}${message}\n`, limit };
    }
    if (answer.flooded) limit = 'output';
    limit ??= (await diskIsFull()) ? 'disk' : refusedLimit(answer.code, answer.signal, stderr);
    return { code: answer.code, stdout, stderr, limit };
  });

  return {
    exited,
    output,
    stop() {
      end(null);
      return exited;
    },
  };
}
