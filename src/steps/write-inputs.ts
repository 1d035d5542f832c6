import type { Case } from '../core/evidence.js';
import { counted } from '../core/text.js';
import { converse, spoken } from '../dialogue/converse.js';
import { renderCommand } from '../verify/cases.js';
import { statedNumbers } from '../verify/numbers.js';
import { launchLine } from '../verify/shell.js';
import { unshownFile } from '../verify/steps.js';
import { traitsOf } from '../verify/traits.js';
import { readTrials } from '../verify/trials.js';
import { type Context, done, type StepResult } from './context.js';
import { inputsOf } from './inputs.js';
import type { State } from './state.js';
import { subtask } from './subtask.js';
import type { WriteStep } from './write.js';

const inputTokens = 120;
const enoughTrials = 3;

/** The Tester writes inputs alone, which even a model that cannot work out their outputs can do. */
export async function writeInputs(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const { target } = state;
  const { varies, readsFiles } = traitsOf(context.task.requirement, target.entry);
  if (varies) return { state, status: 'skipped', detail: 'the output is not fixed by the input' };

  // Every sample that votes has passed the examples, so agreeing on one of those would show nothing.
  const known = new Set(state.suite.cases.flatMap(({ steps }) => steps.map(renderCommand)));
  const trialsIn = (text: string, boundaries?: number[]): Case[] =>
    readTrials(text, target, boundaries)
      .filter((trial) => !readsFiles || !unshownFile(trial, target))
      .filter(({ steps }) => steps.some((one) => !known.has(renderCommand(one))));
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
        // The end of the last line shows that it was not cut off.
        const text = spoken(reply) + (/\n\s*$/.test(reply.text) ? '\n' : '');
        const trials = trialsIn(text, statedNumbers(context.task.requirement));
        const enough = trials.length > (known.size > 0 ? 0 : 1);
        return enough ? { solution: trials } : { problem: 'The reply has too few commands that differ.' };
      },
    },
  );
  if (outcome.status !== 'done') return { state, ...outcome };
  return done({ ...state, poll: { trials: outcome.solution, votes: [] } }, counted(outcome.solution.length, 'input'));
}
