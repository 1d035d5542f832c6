import type { Node } from 'web-tree-sitter';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';
import type { Box } from '../../sandbox/sandbox.js';
import type { TestOutcome } from '../language.js';
import { commentedOut, outcomesOf, recordsOf, testFileTimeMs } from '../outcomes.js';
import { ancestors, fieldText, withTree } from '../syntax.js';
import { errorLine } from './crash.js';
import { grammarOf, holdsTests, isSource, isTypeScript } from './paths.js';

const [reporterPath, logPath] = ['.surefoot-tests/reporter.mjs', '.surefoot-tests/log.jsonl'];

/** A node:test reporter that writes each outcome down at once, and notes whether the run reached its end. */
const reporter = String.raw`
import { appendFileSync } from 'node:fs';
const note = (record) => appendFileSync(new URL('log.jsonl', import.meta.url), JSON.stringify(record) + '\n');
export default async function* (events) {
  const names = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
    if (type === 'test:plan' && data.nesting === 0) note({ complete: true });
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const error = data.details.error;
    if (data.details.type === 'suite' && (!error || error.failureType === 'subtestsFailed')) continue;
    const name = [...names.slice(0, data.nesting), data.name].join(' > ');
    const cause = error?.cause ?? error;
    const frame = String(cause?.stack).split('\n').find((line) => /^ +at /.test(line) && line.includes(process.cwd() + '/'));
    const text = String(cause).replace(/\n+/g, '\n').slice(0, 400).trim() + (frame ? '\n' + frame.trim() : '');
    if (data.skip || data.todo) note({ name, status: 'not-run', detail: 'Skipped.' });
    else note({ name, status: error ? 'fail' : 'pass', detail: error ? text : '' });
  }
}
`;

const outcome = z.object({ name: z.string(), status: z.enum(['pass', 'fail', 'not-run']), detail: z.string() });

/** Read from the text, so that a file which cannot be loaded still fails under the same ids. */
function declaredTests(path: string, text: string): Promise<string[]> {
  return withTree(grammarOf(path), text, (root) => testCalls(root).map(({ name }) => name));
}

export async function runTests(
  box: Box,
  files: Files,
  testFiles: string[],
  typescript: boolean,
): Promise<TestOutcome[]> {
  const outcomes: TestOutcome[] = [];
  for (const file of testFiles.filter(isSource)) {
    const planned = await declaredTests(file, files.get(file) ?? '');
    if (planned.length === 0 && !holdsTests(file) && !files.get(file)?.includes('node:test')) continue;
    await box.write(reporterPath, reporter);
    await box.write(logPath, '');
    const program = typescript || isTypeScript(file) ? 'tsx' : 'node';
    const argv = [program, `--test-reporter=./${reporterPath}`, '--test-force-exit', `./${file}`];
    const exit = await box.run({ argv, timeMs: testFileTimeMs });
    const records = recordsOf(await box.read(logPath));
    const finished = records.flatMap((each) => outcome.safeParse(each).data ?? []);
    const ended = records.length > finished.length || (planned.length === 0 && records.length === 0);
    const complete = ended && (exit.code === 0 || finished.some(({ status }) => status === 'fail'));
    const loadError = finished.length === 0 ? errorLine.exec(exit.stderr)?.[0] : undefined;
    outcomes.push(...outcomesOf(file, { planned, finished, complete, loadError }, exit, box.workDir));
  }
  return outcomes;
}

function titleOf(node: Node, callee: RegExp): string[] {
  const title = node.childForFieldName('arguments')?.firstNamedChild;
  return callee.test(fieldText(node, 'function')) && title?.type === 'string'
    ? [title.text.slice(1, -1).replace(/\\(.)/g, '$1')]
    : [];
}

/** The tests whose titles are written out, each named as the reporter names it. */
function testCalls(root: Node): { name: string; calleeEnd: number }[] {
  return root.descendantsOfType('call_expression').flatMap((node) =>
    titleOf(node, /^(?:test|it)$/).map((title) => {
      const groups = ancestors(node).flatMap((each) => titleOf(each, /^(?:describe|suite|test)$/));
      const calleeEnd = node.startIndex + fieldText(node, 'function').length;
      return { name: [...groups.reverse(), title].join(' > '), calleeEnd };
    }),
  );
}

/** Marks the named tests as skipped. */
export function skipTests(path: string, text: string, reasons: Map<string, string>): Promise<string> {
  return withTree(grammarOf(path), text, (root) => {
    const tests = testCalls(root);
    const skipped = tests.filter(({ name }) => reasons.has(name));
    if (reasons.has('') || (tests.length > 0 && skipped.length === tests.length))
      return commentedOut('//', text, reasons);
    return skipped.reduceRight((result, { name, calleeEnd }) => {
      const note = reasons.get(name)?.replaceAll('*/', '* /');
      return `${result.slice(0, calleeEnd)}.skip /* ${note} */${result.slice(calleeEnd)}`;
    }, text);
  });
}
