import { z } from 'zod';
import type { Box } from '../../sandbox/sandbox.js';
import type { TestOutcome } from '../language.js';
import { type FileRun, outcomesOf, recordsOf, testFileTimeMs } from '../outcomes.js';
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
export async function runTests(box: Box, testFiles: string[]): Promise<TestOutcome[]> {
  const [runner, log] = ['.surefoot-tests/runner.py', '.surefoot-tests/log.jsonl'];
  const outcomes: TestOutcome[] = [];
  for (const file of testFiles.filter((path) => isSource(path) && !isHelper(path))) {
    await box.write(runner, runnerScript);
    await box.write(log, '');
    const exit = await box.run({ argv: ['python3', runner, file, log], timeMs: testFileTimeMs });
    outcomes.push(...outcomesOf(file, readLog(await box.read(log)), exit, box.workDir));
  }
  return outcomes;
}
