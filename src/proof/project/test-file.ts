import type { CheckResult } from '../../core/evidence.js';
import { languageOfPath } from '../../toolchains/index.js';
import type { Toolchain } from '../../toolchains/language.js';
import { type Bench, notRun } from '../bench.js';
import { clip } from '../detail.js';
import { runTestFiles } from '../run-tests.js';
import { failedTests } from './failed-tests.js';
import { runCommand } from './run-command.js';
import { commandForFile } from './test-advice.js';

/** Runs one test file with the project's framework, or else with the language's own runner. */
export async function runTestFile(
  path: string,
  bench: Bench,
  toolchainFor: (name: string) => Promise<Toolchain>,
): Promise<CheckResult[]> {
  const command = commandForFile(bench.project.files, path);
  if (!command) {
    const { test, crash } = await toolchainFor(languageOfPath(path)?.name ?? 'text');
    return runTestFiles('test', [path], { ...bench, toolchain: { ...bench.toolchain, test, crash } });
  }
  const heading = {
    id: `test:${path}`,
    kind: 'test',
    file: path,
    source: 'tester',
    title: path,
    compares: true,
  } as const;
  const { passed, output, obstacle } = await runCommand(command, bench);
  if (passed) return [{ ...heading, status: 'pass', detail: '' }];
  if (obstacle) return [{ ...heading, ...notRun(obstacle) }];
  const failures = failedTests(output);
  const named = failures.map(({ lines }) => clip(lines.join('\n'), 10)).slice(0, 8);
  return [{ ...heading, status: 'fail', errorType: 'test-failure', detail: named.join('\n\n') || clip(output, 20) }];
}
