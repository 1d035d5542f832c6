import { converse, spoken } from '../../agent/converse.js';
import type { Dialogue } from '../../agent/dialogue.js';
import { readWithdrawals } from '../../agent/reply/findings.js';
import { type Context, done, type StepResult } from '../context.js';
import { disputedTests } from '../faults.js';
import { type State, withSuite } from '../state.js';

/** A test that a model wrote can be wrong. Only those can be withdrawn, and each withdrawal is on the record. */
export async function reviewTests(dialogue: Dialogue, state: State, context: Context): Promise<StepResult> {
  const disputed = disputedTests(state, context.task);
  if (disputed.length === 0) return { state, status: 'skipped', detail: 'no test is in dispute' };
  const ids = disputed.map((test) => test.id);
  const outcome = await converse(dialogue, {
    read: async (reply) => ({ solution: readWithdrawals(spoken(reply), ids) }),
  });
  if (outcome.status !== 'done') return { state, ...outcome };

  const withdrawn = disputed.flatMap(({ id, title }) => {
    const reason = outcome.solution.find((withdrawal) => withdrawal.id === id)?.reason;
    return reason === undefined ? [] : [{ id, title, reason }];
  });
  for (const test of withdrawn) await context.effects.emit({ type: 'test.withdrawn', key: context.key, ...test });
  const judged = { ...state, upheld: [...state.upheld, ...ids] };
  const detail = `withdrew ${withdrawn.length} of ${ids.length} failing tests`;
  if (withdrawn.length === 0) return done(judged, detail);
  return done(withSuite(judged, { ...state.suite, withdrawn: [...state.suite.withdrawn, ...withdrawn] }), detail);
}
