import type { Case } from '../core/evidence.js';
import { converse, type Reading, spoken } from '../dialogue/converse.js';
import { readFiles } from '../dialogue/reply/files.js';
import { readSolution } from '../dialogue/reply/markers.js';
import type { Utterance } from '../dialogue/speak.js';
import { languageFor } from '../languages/index.js';
import { readTesterCases } from '../verify/cases.js';
import { parses } from './code-reader.js';
import { type Context, done, type StepResult } from './context.js';
import { type State, withSuite } from './state.js';
import { subtask } from './subtask.js';
import type { WriteStep } from './write.js';

const testTokens = 1200;

interface Tests {
  cases: Case[];
  files: [path: string, text: string][];
  dropped: string[];
}

/** The Tester adds to the suite: transcripts that drive the program from outside, test files, or both. */
export async function writeTests(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const dialogue = await subtask(step, 'judge', state, context);
  const outcome = await converse(
    { ...dialogue, replyTokens: testTokens },
    { read: (reply) => readTests(reply, state) },
  );
  if (outcome.status !== 'done') return { state, ...outcome };

  const { effects } = context;
  const { cases, files, dropped } = outcome.solution;
  if (dropped.length > 0)
    await effects.emit({ type: 'reply.rejected', key: outcome.reply.key, problem: dropped.join('\n') });
  const detail = `${cases.length} cases, ${files.length} test files${dropped.length > 0 ? `; ${dropped.length} dropped` : ''}`;
  const { suite } = state;
  const testFiles = await effects.workspace.write(suite.files, files);
  return done(withSuite(state, { ...suite, cases: [...suite.cases, ...cases], files: testFiles }), detail);
}

async function readTests(reply: Utterance, { target, suite, working }: State): Promise<Reading<Tests>> {
  const language = languageFor(target.language);
  const text = spoken(reply);
  // The last transcript of a reply that was cut off may be missing some of its output.
  const whole = reply.finish === 'stop' ? text : text.slice(0, Math.max(0, text.lastIndexOf('\n```\n') + 4));
  const { cases, dropped } = readTesterCases(whole, target, suite.cases);
  const found = await readFiles(reply, { existing: new Map(), expected: [], parses });
  const files: Tests['files'] = [];
  const problems: string[] = [];
  for (const { path, text: source } of found.files.filter((file) => language.isTest(file.path))) {
    if (Object.hasOwn(working.snapshot, path)) problems.push(`${path} exists already. Choose another name.`);
    else if (await parses(path, source)) files.push([path, source]);
    else problems.push(`${path} has a syntax error.`);
  }

  const declined = /^none\b/i.test(readSolution(text) ?? '');
  if (cases.length + files.length > 0 || declined)
    return { solution: { cases, files, dropped: [...dropped, ...problems] } };
  return { problem: [...dropped, ...problems, 'The reply has no test that can be run.'].join('\n') };
}
