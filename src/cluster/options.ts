import { SurefootError } from '../core/error.js';
import type { HostOptions } from '../run/host.js';

/** A cap on the cost of all runs that name this id, such as those of one evaluation. */
export interface Budget {
  id: string;
  maxCost: number;
}

export interface Submission {
  /** For a new run. Submitting twice with one key makes one run, whose id follows from the key. */
  key?: string;
  budget?: Budget;
}

/** The options that send a run to the queue, if one is set. Otherwise there are none, and nothing more is loaded. */
export function queueOptions(env: NodeJS.ProcessEnv, submission: Submission = {}): Pick<HostOptions, 'executor'> {
  if (submission.key?.trim() === '') throw new SurefootError('usage', 'The key is empty.');
  if (!env.SUREFOOT_QUEUE_URL) {
    if (submission.key === undefined) return {};
    throw new SurefootError('usage', 'A key needs a queue.', { hint: 'Leave it out, or set SUREFOOT_QUEUE_URL.' });
  }
  return { executor: async (...args) => (await import('./submit.js')).submit(submission, ...args) };
}
