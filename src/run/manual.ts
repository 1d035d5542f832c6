import { fenced } from '../agent/template.js';
import type { Report } from '../core/result.js';
import type { Target } from '../core/task.js';

/** The manual of a project whose chain wrote none: what was asked for, and the commands that are known to apply. */
export function plainManual(
  requirement: string,
  { entry }: Target,
  { install, run, test }: Report['commands'],
): string {
  const commands = [
    ['Install', install],
    ['Run', run],
    ['Test', test],
  ].flatMap(([title, command]) => (command ? [`## ${title}`, fenced(command, 'sh')] : []));
  return `${[`# ${entry}`, '## Requirement', fenced(requirement.trim(), 'text'), ...commands].join('\n\n')}\n`;
}
