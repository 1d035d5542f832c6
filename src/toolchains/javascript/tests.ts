import type { Node } from 'web-tree-sitter';
import type { Files } from '../../core/snapshot.js';
import type { Box } from '../../sandbox/sandbox.js';
import { type TestOutcome, watchFolder } from '../language.js';
import { commentedOut, outcomesOf, readReport, testFileTimeMs } from '../outcomes.js';
import { ancestors, fieldText, withTree } from '../syntax.js';
import { errorLine } from './crash.js';
import { grammarOf, holdsTests, isSource, isTypeScript } from './paths.js';
import { place } from './watch.js';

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
    const log = `${watchFolder}/log.jsonl`;
    await place(box, watchFolder, 'reporter.mjs');
    await box.write(log, '');
    const program = typescript || isTypeScript(file) ? 'tsx' : 'node';
    const argv = [program, `--test-reporter=./${watchFolder}/reporter.mjs`, '--test-force-exit', `./${file}`];
    const exit = await box.run({ argv, env: { SUREFOOT_REPORT: `${box.workDir}/${log}` }, timeMs: testFileTimeMs });
    const report = await readReport(box, log);
    const finished = report?.tests ?? [];
    const ended = report ? report.complete : planned.length === 0;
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
      const groups = ancestors(node).flatMap((each) => titleOf(each, /^(?:(?:test\.)?describe|suite|test)$/));
      const calleeEnd = node.startIndex + fieldText(node, 'function').length;
      return { name: [...groups.reverse(), title].join(' > '), calleeEnd };
    }),
  );
}

/** Marks the named tests as skipped. One whose title is made as the file runs, such as in a loop, is told apart then. */
export function skipTests(path: string, text: string, reasons: Map<string, string>): Promise<string> {
  return withTree(grammarOf(path), text, (root) => {
    const tests = testCalls(root);
    const skipped = tests.filter(({ name }) => reasons.has(name));
    const computed = root.descendantsOfType('call_expression').flatMap((node) => {
      const [callee, title] = [
        node.childForFieldName('function'),
        node.childForFieldName('arguments')?.firstNamedChild,
      ];
      return callee && title && /^(?:test|it)$/.test(callee.text) && title.type !== 'string' ? { callee, title } : [];
    });
    if (reasons.has('') || (tests.length > 0 && skipped.length === tests.length && computed.length === 0))
      return commentedOut('//', text, reasons);
    const others = [...reasons.keys()].filter((name) => !tests.some((test) => test.name === name));
    const titles = JSON.stringify(others.map((name) => name.split(' > ').at(-1)));
    const insertions = [
      ...skipped.map(({ name, calleeEnd }) => ({
        at: calleeEnd,
        put: `.skip /* ${reasons.get(name)?.replaceAll('*/', '* /')} */`,
      })),
      ...(others.length > 0 ? computed : []).flatMap(({ callee, title }) => [
        { at: callee.startIndex, put: `void (${titles}.includes(${title.text}) ? ${callee.text}.skip : ` },
        { at: callee.endIndex, put: ')' },
      ]),
    ];
    return insertions
      .sort((a, b) => b.at - a.at)
      .reduce((result, { at, put }) => result.slice(0, at) + put + result.slice(at), text);
  });
}
