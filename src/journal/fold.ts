import { SurefootError } from '../core/error.js';
import type { Recorded } from '../core/events.js';
import type { RunSummary } from '../core/result.js';
import { addCall, noUsage } from '../core/result.js';

/** A fold in progress: the summary so far, and the time of the last event in it. */
export interface Tally {
  summary: RunSummary;
  at: number;
}

/** A run at a glance. Events alone cannot tell that a process died, so an unended run is `running` here. */
export function foldRun(run: string, events: Iterable<Recorded>): RunSummary {
  let tally: Tally | undefined;
  for (const event of events) tally = foldEvent(run, tally, event);
  if (!tally) throw new SurefootError('usage', `Run ${run} has no events.`);
  return tally.summary;
}

export function foldEvent(run: string, tally: Tally | undefined, event: Recorded): Tally {
  if (!tally) return { summary: begin(run, event), at: event.at };
  const { summary } = tally;
  // After a crash there is no `run.stopped`: work ended with the last event before the resume.
  const atWork = summary.status === 'running' && event.type !== 'run.resumed';
  const durationMs = summary.durationMs + (atWork ? Math.max(0, event.at - tally.at) : 0);
  return { summary: { ...summary, durationMs, ...changes(summary, event) }, at: event.at };
}

function begin(run: string, event: Recorded): RunSummary {
  if (event.type !== 'run.started') {
    throw new SurefootError('usage', `Run ${run} must begin with run.started, not ${event.type}.`);
  }
  return {
    run,
    status: 'running',
    verdict: null,
    out: event.out,
    usage: noUsage(),
    requirement: event.task.requirement,
    chain: event.chain,
    model: event.model,
    startedAt: new Date(event.at).toISOString(),
    durationMs: 0,
    stop: null,
    ...(event.task.repo && { repo: event.task.repo.dir }),
    ...(event.task.after && { first: event.task.after.first }),
  };
}

function changes(summary: RunSummary, event: Recorded): Partial<RunSummary> {
  switch (event.type) {
    case 'run.started':
      throw new SurefootError('usage', `Run ${summary.run} has already started.`, { hint: 'Resume it instead.' });
    case 'run.resumed':
      return { status: 'running', verdict: null, stop: null, out: event.out, model: event.model };
    case 'run.stopped':
      return { status: 'stopped', verdict: null, stop: event.stop };
    case 'run.finished':
      return { status: 'finished', verdict: event.report.verdict, stop: null };
    case 'change.undone':
      return { undone: true };
    case 'change.applied':
      return { applied: true };
    case 'ask':
      return { usage: addCall(summary.usage, event.result.usage) };
    case 'draw':
      // No price is known for an image.
      return { usage: { ...summary.usage, costUsd: null } };
    default:
      return {};
  }
}
