import { execa } from 'execa';
import { expect } from 'vitest';
import type { Report, RunResult } from '../../src/core/result.js';
import { file, type Script } from '../support/team.js';

export type Program = Record<string, string>;

export const none = '<INFO> None';
export const approval = '<INFO> Finished';

export const reply = (program: Program): string =>
  Object.entries(program)
    .map(([path, text]) => file(path, text))
    .join('\n');

/** A team that writes this program and never improves on it, except where `lines` say otherwise. */
export function writes(program: Program, lines: Script = {}): Script {
  const files = Object.keys(program).map((path) => `- ${path}: a part of the program`);
  const usual: Script = {
    '^design/plan/': `<INFO>\nDecisions: keep it small.\nFiles:\n${files.join('\n')}`,
    '/(cases|unit-tests|images)/': none,
    '/dispute/': '<INFO> The tests are right.',
    '/review/': approval,
    '/manual/': '# Manual\n\nRun the program as the report says.',
    '/(write|fix|revise)/': reply(program),
  };
  return { ...lines, ...usual, ...lines };
}

export function plant(program: Program, path: string, right: string, wrong: string): Program {
  expect(program[path]).toContain(right);
  return { ...program, [path]: program[path]!.replace(right, wrong) };
}

/** The report of a run that must have ended with this verdict. */
export function reportOf({ report, stop }: RunResult, verdict: Report['verdict']): Report {
  const doubts = report?.checks.filter(({ status }) => status !== 'pass');
  expect(report?.verdict, JSON.stringify({ stop, reason: report?.reason, doubts }, null, 1)).toBe(verdict);
  return report!;
}

export const checkOf = (report: Report, id: string) => report.checks.find((check) => check.id === id);

/** Types a line in the delivered folder, as its user would. The programs are the tests' own, so no sandbox is needed. */
export async function type(line: string | undefined, cwd: string): Promise<{ ok: boolean; all: string }> {
  expect(line).toBeTruthy();
  const { failed, all } = await execa('sh', ['-c', line!], { cwd, all: true, reject: false, stdin: 'ignore' });
  return { ok: !failed, all };
}

/** Installs and tests by the report's own commands, and gives what the tests printed. */
export async function follow({ commands }: Report, out: string): Promise<string> {
  let printed = '';
  for (const line of [...(commands.install ? [commands.install] : []), commands.test]) {
    const { ok, all } = await type(line, out);
    expect(ok, `${line}\n${all}`).toBe(true);
    printed = all;
  }
  return printed;
}
