import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Answer, Request } from './protocol.js';

export type Unnumbered<R = Request> = R extends Request ? Omit<R, 'id'> : never;

export interface Channel {
  /** `listen` gets every answer to the request. The last is `exit`, `done` or `error`, even if the keeper dies. */
  send(request: Unnumbered, listen: (answer: Answer) => void): number;
  kill(id: number): void;
  closed: Promise<void>;
}

export function openChannel(keeper: ChildProcessWithoutNullStreams): Channel {
  const listeners = new Map<number, (answer: Answer) => void>();
  let lastId = 0;
  let complaint = '';
  let alive = true;

  function deliver(answer: Answer): void {
    const listen = listeners.get(answer.id);
    if (['exit', 'done', 'error'].includes(answer.type)) listeners.delete(answer.id);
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
    kill: (id) => post({ type: 'kill', id }),
    closed: new Promise((resolve) => {
      keeper.on('close', () => {
        alive = false;
        for (const id of listeners.keys()) refuse(id);
        resolve();
      });
    }),
  };
}
