import { z } from 'zod';
import type { Box } from '../../sandbox/sandbox.js';
import type { TestOutcome } from '../language.js';
import { commentedOut, type FileRun, outcomesOf, recordsOf, testFileTimeMs } from '../outcomes.js';
import { ancestors, fieldText, withTree } from '../syntax.js';
import { holdsTests, isSource } from './paths.js';
import { runnerScript } from './runner-script.js';

const record = z.union([
  z.object({ name: z.string(), status: z.enum(['pass', 'fail', 'not-run']), detail: z.string() }),
  z.object({ planned: z.array(z.string()) }),
  z.object({ loadError: z.string() }),
  z.object({ complete: z.boolean() }),
]);

function readLog(log: Uint8Array | null): FileRun {
  const run: FileRun = { planned: [], finished: [], complete: false };
  for (const each of recordsOf(log)) {
    const { data } = record.safeParse(each);
    if (data && 'name' in data) run.finished.push(data);
    else Object.assign(run, data);
  }
  return run;
}

const isHelper = (path: string): boolean =>
  !holdsTests(path) && /(?:^|\/)(?:__init__|conftest|helpers?|utils?)\.py$/.test(path);

/** One process a file, so that one file's exit or hang costs no other its result. */
export async function runTests(box: Box, testFiles: string[], prefix: string[]): Promise<TestOutcome[]> {
  const [runner, log] = ['.surefoot-tests/runner.py', '.surefoot-tests/log.jsonl'];
  const outcomes: TestOutcome[] = [];
  for (const file of testFiles.filter((path) => isSource(path) && !isHelper(path))) {
    await box.write(runner, runnerScript);
    await box.write(log, '');
    const exit = await box.run({ argv: [...prefix, 'python3', runner, file, log], timeMs: testFileTimeMs });
    outcomes.push(...outcomesOf(file, readLog(await box.read(log)), exit, box.workDir));
  }
  return outcomes;
}

/** Marks the named tests as skipped, in a way that unittest and pytest both honour. */
export function skipTests(_path: string, text: string, reasons: Map<string, string>): Promise<string> {
  return withTree('python', text, (root) => {
    const tests = root.descendantsOfType('function_definition').filter((node) => /^test/.test(fieldText(node, 'name')));
    const skipped = tests.flatMap((node) => {
      const owners = ancestors(node).filter(({ type }) => type === 'class_definition');
      const name = [...owners.reverse(), node].map((each) => fieldText(each, 'name')).join('.');
      const reason = [...reasons].find(([id]) => id === name || id.startsWith(`${name}[`))?.[1];
      return reason === undefined ? [] : [{ ...node.startPosition, reason }];
    });
    if (reasons.has('') || skipped.length === tests.length) return commentedOut('#', text, reasons);

    const lines = text.split('\n');
    for (const { row, column, reason } of skipped.reverse())
      lines.splice(row, 0, `${lines[row]?.slice(0, column)}@unittest.skip(${JSON.stringify(reason)})`);
    const first = root.namedChildren.find(({ type }) => /^import_|_definition$/.test(type));
    if (!/^import unittest$/m.test(text)) lines.splice(first?.startPosition.row ?? 0, 0, 'import unittest');
    return lines.join('\n');
  });
}
