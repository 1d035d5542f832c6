import { z } from 'zod';
import type { Box, Exit } from '../sandbox/sandbox.js';
import type { Reported, TestOutcome } from './language.js';
import { brief } from './printed.js';

/** What a test runner wrote down about one file before it ended. */
export interface FileRun {
  /** The tests that the file holds. */
  planned: string[];
  finished: { name: string; status: TestOutcome['status']; detail: string }[];
  /** Why the file could not be loaded. */
  loadError?: string | undefined;
  /** The runner reached its own end. */
  complete: boolean;
}

export const testFileTimeMs = 60_000;
export const holdsNoTests = 'The file holds no tests.';

function whyUnfinished(run: FileRun, exit: Exit): string {
  if (run.loadError) return `The test file could not be loaded: ${run.loadError}`;
  if (exit.limit) return `The test run was ended at the ${exit.limit} limit.`;
  return `The program exited${exit.code === null ? '' : ` with code ${exit.code}`} before this test finished.`;
}

/** Only a test that was seen to finish can pass; silence is a failure. */
export function outcomesOf(file: string, run: FileRun, exit: Exit, workDir: string): TestOutcome[] {
  const results = [...run.finished];
  if (!run.complete) {
    const seen = new Set(results.map(({ name }) => name));
    const missing = run.planned.filter((name) => !seen.has(name));
    const detail = whyUnfinished(run, exit);
    for (const name of missing.length > 0 ? missing : ['']) results.push({ name, status: 'fail', detail });
  }
  if (results.length === 0) results.push({ name: '', status: 'not-run', detail: holdsNoTests });
  const counts = new Map<string, number>();
  return results.map(({ name, status, detail }) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    const id = name === '' ? file : `${file}::${name}`;
    const nth = count === 1 ? '' : ` (${count})`;
    return { id: id + nth, file, name: name && name + nth, status, detail: brief(steady(detail, workDir)) };
  });
}

/** Without the paths and addresses that differ from run to run. */
function steady(detail: string, workDir: string): string {
  return detail
    .replaceAll(`file://${workDir}/`, '')
    .replaceAll(`${workDir}/`, '')
    .replace(/ at 0x[0-9a-f]+/g, '')
    .replace(/\/tmp\/[\w.-]+/g, '<tmp>');
}

/** The records of a runner's log. A line that was cut off by the process's end is no record. */
export function recordsOf(log: Uint8Array | null): unknown[] {
  return new TextDecoder()
    .decode(log ?? undefined)
    .split('\n')
    .flatMap((line): unknown[] => {
      try {
        return [JSON.parse(line)];
      } catch {
        return [];
      }
    });
}

/** With no test left, the fault may be in the file's imports, so none of it may run. */
export function commentedOut(mark: string, text: string, reasons: Map<string, string>): string {
  const lines = [...new Set(reasons.values()), ...text.trimEnd().split('\n')];
  return lines.map((line) => `${`${mark} ${line}`.trimEnd()}\n`).join('');
}

const reportLine = z.union([
  z.object({
    file: z.string(),
    name: z.string(),
    status: z.enum(['pass', 'fail', 'not-run']),
    detail: z.string(),
    screenshot: z.string().optional(),
  }),
  z.object({ begun: z.literal(true) }),
  z.object({ ended: z.literal(true) }),
]);

/** The log to which each runner of a command adds its beginning, its outcomes and its end. Null if none began. */
export async function readReport(box: Box, path: string): Promise<Reported | null> {
  const records = recordsOf(await box.read(path)).flatMap((each) => reportLine.safeParse(each).data ?? []);
  const count = (key: string): number => records.filter((record) => key in record).length;
  const tests = records
    .filter((record) => 'file' in record)
    .map((test) => ({ ...test, id: test.name === '' ? test.file : `${test.file}::${test.name}` }));
  return count('begun') > 0 ? { tests, complete: count('ended') >= count('begun') } : null;
}
