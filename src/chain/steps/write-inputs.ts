import { converse, spoken } from '../../agent/converse.js';
import type { Case } from '../../core/evidence.js';
import { launchLine } from '../../spec/shell.js';
import { unshownFile } from '../../spec/steps.js';
import { traitsOf } from '../../spec/traits.js';
import { readTrials } from '../../spec/trials.js';
import { type Context, done, type StepResult } from '../context.js';
import type { State } from '../state.js';
import { inputsOf } from './inputs.js';
import { subtask } from './subtask.js';
import type { WriteStep } from './write.js';

const inputTokens = 120;
const enoughTrials = 3;

/** The Tester writes inputs alone, which even a model that cannot work out their outputs can do. */
export async function writeInputs(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const { target } = state;
  const { varies, readsFiles } = traitsOf(context.task.requirement, target.entry);
  if (varies) return { state, status: 'skipped', detail: 'the output is not fixed by the input' };

  const trialsIn = (text: string): Case[] =>
    readTrials(text, target).filter((trial) => !readsFiles || !unshownFile(trial, target));
  const needsText = readsFiles || inputsOf(context.task, state).stdin;
  const begun = step.begin && context.effects.profile(step.assistant).strength === 'weak';
  const outcome = await converse<Case[]>(
    {
      ...(await subtask(step, 'judge', state, context)),
      replyTokens: inputTokens,
      prefill: begun ? `\`\`\`sh\n# 1\n${needsText ? "printf '" : launchLine(target)}` : undefined,
      enough: (text) => begun && (text.includes('\n```') || trialsIn(text).length >= enoughTrials),
    },
    {
      async read(reply) {
        const trials = trialsIn(spoken(reply));
        return trials.length > 1 ? { solution: trials } : { problem: 'The reply has no two commands that differ.' };
      },
    },
  );
  if (outcome.status !== 'done') return { state, ...outcome };
  return done({ ...state, poll: { trials: outcome.solution, votes: [] } }, `${outcome.solution.length} inputs`);
}
