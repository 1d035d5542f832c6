import type { CaseStep } from '../core/evidence.js';
import type { Target } from '../core/task.js';
import { callsOf, programArguments } from './shell.js';

/** The step gives the program something on standard input. */
export function isFed({ command, stdin }: Pick<CaseStep, 'command' | 'stdin'>, target: Target): boolean {
  const fed = callsOf(command).some(
    (call) => programArguments(call, target) && (call.from || call.reads.length > 0 || call.hereString !== undefined),
  );
  return fed || stdin !== undefined;
}

/** What was typed at the terminal stands among the output, where the two cannot be told apart. */
export function showsTyping(step: CaseStep, target: Target): boolean {
  const args = callsOf(step.command)
    .map((call) => programArguments(call, target))
    .find(Boolean);
  if (!args || isFed(step, target)) return false;
  const lines = (step.stdout ?? '').split('\n').map((line) => line.slice(0, 200));
  if (target.kind === 'interactive') return args.length === 0 || lines.some((line) => /[:?>] \S/.test(line));
  return lines.some(
    (line) => /^(?:please )?(?:enter|type)\b.*: \S/i.test(line) || (args.length === 0 && /\? \S/.test(line)),
  );
}
