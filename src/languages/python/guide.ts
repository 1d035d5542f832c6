import type { ProgramKind } from '../../core/task.js';
import type { Guide } from '../language.js';
import { generalRules } from '../rules.js';

const rules: Record<ProgramKind, string[]> = {
  command: [
    'Command-line arguments are strings in sys.argv[1:]; convert them as needed.',
    'Read sys.stdin only if the requirement says that data comes on standard input.',
    'Never call input() and never print a prompt.',
    'Print exactly the output that is asked for, with no extra words or labels.',
    'Import every module that you use.',
  ],
  interactive: [...generalRules.interactive, 'Import every module that you use.'],
  window: [...generalRules.window, 'Use tkinter unless the requirement names another library.'],
  server: [
    ...generalRules.server,
    'Start the server from the entry file itself. Use only the standard library unless a framework is asked for.',
  ],
  page: generalRules.page,
};

export const guide: Guide = {
  rules: (kind) => rules[kind],
  opening: (kind) => (kind === 'command' ? 'import sys\n' : ''),
  tests:
    'Write unittest test cases in files named tests/test_<topic>.py, with the standard library only. ' +
    'They run from the project folder, so they can import its modules or start it with subprocess and sys.executable.',
};
