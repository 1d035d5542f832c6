import { converse, type Reading, spoken } from '../../agent/converse.js';
import type { Editor } from '../../agent/editor.js';
import { readFiles } from '../../agent/reply/files.js';
import { readSolution, readUntested } from '../../agent/reply/markers.js';
import type { Utterance } from '../../agent/speak.js';
import type { Case } from '../../core/evidence.js';
import { count } from '../../proof/verdict.js';
import { readTesterCases, readTrials } from '../../spec/cases.js';
import { launchLine } from '../../spec/shell.js';
import { traitsOf } from '../../spec/traits.js';
import { unshownFile } from '../../spec/transcript.js';
import { parses } from '../../toolchains/index.js';
import { type Context, done, type StepResult } from '../context.js';
import type { WriteStep } from '../fields.js';
import { testersEditor, withTestFiles } from '../rules.js';
import { type State, withSuite } from '../state.js';
import { inputsOf } from './inputs.js';
import { subtask } from './subtask.js';

const testTokens = 1200;

interface Tests {
  cases: Case[];
  dropped: string[];
}

/** The Tester adds to the suite: transcripts that drive the program from outside, test files, or both. */
export async function writeTests(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const editor = testersEditor(state, context);
  const dialogue = await subtask(step, 'judge', state, context, editor);
  const outcome = await converse(
    { ...dialogue, replyTokens: testTokens },
    { read: (reply) => readTests(reply, state, editor) },
  );
  // Tests that were written before the Tester ran out of turns still count.
  if (outcome.status !== 'done')
    return {
      state: editor.changed().length > 0 ? withSuite(state, withTestFiles(state.suite, editor)) : state,
      ...outcome,
    };

  const { effects } = context;
  const { cases, dropped } = outcome.solution;
  const files = editor.changed();
  if (dropped.length > 0)
    await effects.emit({ type: 'reply.rejected', key: outcome.reply.key, problem: dropped.join('\n') });
  const detail = `${count(cases.length, 'case')}, ${count(files.length, 'test file')}${dropped.length > 0 ? `, ${dropped.length} dropped` : ''}`;
  const suite = withTestFiles(state.suite, editor);
  const untested = [...new Set([...(state.untested ?? []), ...readUntested(saidIn(outcome.reply))])];
  const told = untested.length > 0 ? { ...state, untested } : state;
  return done(withSuite(told, { ...suite, cases: [...suite.cases, ...cases] }), detail);
}

const saidIn = (reply: Utterance): string => [spoken(reply), reply.summary].filter(Boolean).join('\n');

async function readTests(reply: Utterance, { target, suite }: State, editor: Editor): Promise<Reading<Tests>> {
  const text = saidIn(reply);
  // The last transcript of a reply that was cut off may be missing some of its output.
  const whole = reply.finish === 'stop' ? text : text.slice(0, Math.max(0, text.lastIndexOf('\n```\n') + 4));
  const transcripts = /^\s*\$ /m.test(whole) ? readTesterCases(whole, target, suite.cases) : null;
  const [cases, dropped] = [transcripts?.cases.map(withParts) ?? [], transcripts?.dropped ?? []];
  const found = await readFiles(reply.summary ? { text: '', finish: 'stop' } : reply, {
    existing: new Map(),
    expected: [],
    parses,
  });
  const files = new Map<string, string>();
  const problems: string[] = [];
  for (const { path, text: source } of found.files) {
    if (await parses(path, source)) files.set(path, source);
    else problems.push(`${path} has a syntax error.`);
  }
  // The Tester's files are its own to write afresh.
  const refusals = await editor.propose(files, { exact: new Set(files.keys()) });
  problems.push(...refusals.map(({ reason }) => reason));
  const declined = /^none\b/i.test(readSolution(text) ?? '');
  if (cases.length + files.size - refusals.length > 0 || declined || reply.acted)
    return { solution: { cases, dropped: [...dropped, ...problems] } };
  return { problem: [...dropped, ...problems, 'The reply has no test that can be run.'].join('\n') };
}

/** A title may start with the parts of the requirement that the case tests, as in `[2, 5] An empty list`. */
function withParts(one: Case): Case {
  const [, numbers, title] = /^\[(?:parts? )?([\d, ]+)\] *(.+)/i.exec(one.title) ?? [];
  return numbers && title ? { ...one, title, parts: numbers.match(/\d+/g)?.map(Number) } : one;
}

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
