import { expect, test } from 'vitest';
import { openBench } from '../../test/support/languages.js';
import { runCommand } from './run-command.js';

const { project, box } = await openBench('python');
const script = (types: string): string =>
  `function sign(n${types}) {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n}\nsign(2);\n`;

test.each([
  ['python3', 'main.py', 'def sign(n):\n    if n < 0:\n        return -1\n\n    return 1\n\nsign(2)\n'],
  ['node', 'main.js', script('')],
  ['tsx', 'main.ts', script(': number')],
])('%s tells the lines that ran from those that did not', async (program, entry, code) => {
  const made = { ...(await project({ [entry]: code })), entry };
  const command = { dir: '.', checks: 'tests', line: `${program} ${entry}` } as const;
  const { coverage } = await runCommand(await box(made), made, command, { coverage: true });
  expect([2, 3, 5, 7].filter((line) => coverage?.get(entry)?.has(line))).toEqual([2, 5, 7]);
});
