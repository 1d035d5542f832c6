import type { RunEvent } from '../core/events.js';
import type { Blobs } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import { putJson } from '../journal/json.js';
import type { Definition } from './definition.js';

export interface Job {
  run: string;
  task: Task;
  out: string;
  definition: Definition;
}

/** The event with which work on a job begins, or begins `again`. */
export async function startEvent(
  { task, out, definition }: Job,
  model: string,
  again: boolean,
  blobs: Blobs,
): Promise<RunEvent> {
  const start = { out, model, definition: await putJson(blobs, definition) };
  return again
    ? { type: 'run.resumed', ...start }
    : { type: 'run.started', task, chain: definition.chain.name, ...start };
}
