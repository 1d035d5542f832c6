import type { RunEvent } from '../../../core/events.js';
import type { Evidence } from '../../../core/evidence.js';
import { type Hash, hashValue } from '../../../core/hash.js';
import { addTo, type Communication, rowOf } from './tally.js';

/** Errors flow along revisions: from a checked program to the next checked one that was made from it. */
export function errorFlow(events: RunEvent[]): Pick<Communication, 'errors' | 'flow'> {
  const checkSteps = new Set<string>();
  // By key, so that a step which was done again after a resume counts once.
  const rounds = new Map<string, string>();
  const changes = new Map<string, [from: string, to: string]>();
  const shown = new Map<Hash, string>();
  const inherited = new Map<Hash, string | undefined>();
  for (const event of events) {
    if (event.type === 'step.started' && event.kind === 'check') checkSteps.add(event.key);
    if (event.type === 'check' && checkSteps.has(event.key)) rounds.set(event.key, outcomeOf(event.result));
    if (event.type === 'revision') {
      const parent = hashValue(event.parent);
      inherited.set(hashValue(event.snapshot), shown.get(parent) ?? inherited.get(parent));
    }
    // A check's own hash covers the dependency file too; the candidate's is that of the revision.
    if (event.type === 'candidate') {
      const [before, now] = [inherited.get(event.snapshot), rounds.get(event.key)];
      if (now) shown.set(event.snapshot, now);
      if (now && before) changes.set(event.key, [before, now]);
    }
  }
  const [errors, flow] = [{}, {}];
  for (const outcome of rounds.values()) addTo(errors, outcome);
  for (const [from, to] of changes.values()) addTo(rowOf(flow, from), to);
  return { errors, flow };
}

/** Results come in order of authority, so the first failure is the one that the round is about. */
function outcomeOf({ results }: Evidence): string {
  const failure = results.find(({ status }) => status === 'fail');
  if (failure) return failure.errorType ?? 'other';
  return results.some(({ kind, status }) => kind === 'start' && status === 'not-run') ? 'not run' : 'no error';
}
