import type { ProgramKind } from '../../core/task.js';
import type { Guide, Inputs } from '../language.js';
import { generalRules } from '../rules.js';

const rules: Record<ProgramKind, string[]> = {
  command: ['Print only the result, in exactly the format asked for.'],
  interactive: [...generalRules.interactive, 'Import every module that you use.'],
  window: [...generalRules.window, 'Use tkinter unless the requirement names another library.'],
  server: [
    ...generalRules.server,
    'Start the server from the entry file itself. Use only the standard library unless a framework is asked for.',
  ],
  page: generalRules.page,
};

function inputRules(inputs: Inputs): string[] {
  return [
    ...(inputs.arguments ? ['Take the arguments from sys.argv.'] : []),
    ...(inputs.stdin ? ['Read the input from sys.stdin.'] : []),
  ];
}

export const guide: Guide = {
  rules: (kind, inputs) => [...(kind === 'command' ? inputRules(inputs) : []), ...rules[kind]],
  opening: (kind, inputs) => (kind === 'command' && (inputs.arguments || inputs.stdin) ? 'import sys\n' : ''),
  tests:
    'Write unittest test cases in files named tests/test_<topic>.py, with the standard library only. ' +
    'They run from the project folder, so they can import its modules or start it with subprocess and sys.executable.',
};
