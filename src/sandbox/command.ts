import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel, Unnumbered } from './channel.js';
import { type Meter, refusedLimit } from './limits.js';
import type { Answer } from './protocol.js';
import type { Exit, Limits, Running } from './sandbox.js';

export interface Supervision {
  channel: Channel;
  meter: Meter;
  limits: Limits;
  /** The disk use of the fresh copy, which does not count. */
  projectBytes: number;
  /** The process groups of the box's running commands. */
  groups: Set<number>;
  /** Ends the whole box by force. */
  destroy(): void;
}

/** How long a keeper may take to end a command before its box is ended instead. */
const patienceMs = 5000;

/** Starts one command and holds it to the box's limits. */
export async function supervise(box: Supervision, request: Unnumbered, timeMs: number): Promise<Running> {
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
    channel.kill(id);
    lastResort = setTimeout(box.destroy, patienceMs);
  }

  async function watch(): Promise<void> {
    for (await sleep(meter.everyMs); !over; await sleep(meter.everyMs)) {
      const load = await meter.load([...groups]);
      if (load.processes > limits.processes) end('processes');
      else if (load.memoryBytes > limits.memoryBytes) end('memory');
      else if (await diskIsFull()) end('disk');
    }
  }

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
    groups.delete(group);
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
