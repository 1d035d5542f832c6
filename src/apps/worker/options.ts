import { randomUUID } from 'node:crypto';
import { SurefootError } from '../../core/error.js';
import type { HostOptions } from '../../run/host.js';
import type { Budget, Submission } from './queue.js';

/** The options that send a run to the queue, if one is set. Otherwise there are none, and nothing more is loaded. */
export function queueOptions(env: NodeJS.ProcessEnv, submission: Submission = {}): Pick<HostOptions, 'executor'> {
  if (submission.key?.trim() === '') throw new SurefootError('usage', 'The key is empty.');
  if (!env.SUREFOOT_QUEUE_URL) {
    if (submission.key === undefined && !submission.budget) return {};
    const what = submission.budget ? 'A cap on the cost of many runs' : 'A key';
    throw new SurefootError('usage', `${what} needs a queue.`, { hint: 'Leave it out, or set SUREFOOT_QUEUE_URL.' });
  }
  return { executor: async (...args) => (await import('./submit.js')).submit(submission, ...args) };
}

/** A new budget of this many dollars, as they were typed. */
export function budgetOf(dollars: string | undefined): Budget | undefined {
  if (dollars === undefined) return undefined;
  if (/^\d+(\.\d+)?$/.test(dollars)) return { id: randomUUID(), maxCost: Number(dollars) };
  throw new SurefootError('usage', `A cap on cost must be an amount of US dollars, not "${dollars}".`);
}
