import type { CheckResult } from '../core/evidence.js';
import { type Bench, inBox, notRun, type Outcome } from './bench.js';
import { clip, limits, missingTool, steady, withoutNoise } from './detail.js';

const testCommandMs = 300_000;

/** The user's own check: right if it exits 0. */
export function runTestCommand(command: string, bench: Bench): Promise<Outcome> {
  return inBox(bench, async (box) => {
    const exit = await box.run({ argv: ['bash', '-c', command], timeMs: testCommandMs });
    if (exit.code === 0 && !exit.limit) return { status: 'pass', detail: '' };
    const runner = /^\S*python[\d.]*: No module named (\w+)$/m.exec(exit.stderr)?.[1];
    const tool = missingTool(exit) ?? (runner && /^(?:pytest|nose2?|tox|mypy|coverage)$/.test(runner) && runner);
    if (tool) return notRun(`It needs \`${tool}\`, which is not installed.`);
    const printed = [exit.stdout, exit.stderr].map((text) => text.trim()).filter(Boolean);
    const output = clip(withoutNoise(steady(printed.join('\n'), [box.workDir, bench.project.dir])), 30);
    const limit = exit.limit && limits[exit.limit];
    return {
      status: 'fail',
      errorType: 'test-failure',
      ...bench.toolchain.crash(exit, bench.project),
      ...(limit && { errorType: limit.errorType }),
      detail: `$ ${clip(command)}\n${limit ? limit.detail : `It exited with code ${exit.code}.\n${output}`}`.trimEnd(),
    };
  });
}

/** Model-written test files. `prefix` tells the Tester's (`test`) from the Programmer's (`own`). */
export function runTestFiles(prefix: 'test' | 'own', paths: string[], bench: Bench): Promise<CheckResult[]> {
  return inBox(bench, async (box) => {
    const outcomes = await bench.toolchain.test(box, bench.project, paths);
    return outcomes.map(({ id, file, name, status, detail: raw }) => {
      const detail = clip(withoutNoise(steady(raw, [box.workDir, bench.project.dir])), 20);
      const result: CheckResult = {
        id: `${prefix}:${id}`,
        kind: prefix === 'test' ? 'test' : 'own-test',
        source: 'tester',
        title: id,
        file,
        ...(name && { test: name }),
        compares: true,
        status,
        detail,
      };
      if (status !== 'fail') return result;
      const crash = bench.toolchain.crash({ code: 1, stdout: '', stderr: raw, limit: null }, bench.project);
      return { ...result, errorType: 'test-failure', ...crash };
    });
  });
}
