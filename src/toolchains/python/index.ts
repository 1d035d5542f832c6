import type { ProgramKind } from '../../core/task.js';
import { caseFiles } from '../cases.js';
import type { Guide, Inputs, Language } from '../language.js';
import { generalRules } from '../rules.js';
import { withTree } from '../syntax.js';
import { pythonApi } from './api.js';
import { callStep } from './calls.js';
import { kindOf, withForgottenImports } from './imports.js';
import { mutation } from './mutation.js';
import { outline } from './outline.js';
import { dependencies, requested } from './packages.js';
import { isSource, isTest } from './paths.js';
import { placeholders } from './placeholders.js';
import { commands, manifest } from './project.js';
import { skipTests } from './tests.js';
import { units } from './units.js';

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

const guide: Guide = {
  rules: (kind, inputs) => [...(kind === 'command' ? inputRules(inputs) : []), ...rules[kind]],
  opening: (kind, inputs) => (kind === 'command' && (inputs.arguments || inputs.stdin) ? 'import sys\n' : ''),
  tests:
    'Write unittest test cases in files named tests/test_<topic>.py, with the standard library only. ' +
    'They run from the project folder, so they can import its modules or start it with subprocess and sys.executable.',
};

export const python: Language = {
  name: 'python',
  title: 'Python',
  aliases: ['py', 'python3', 'py3', 'cpython'],
  extensions: ['py', 'pyw'],
  spelling: '[Pp]ython ?(?:3(?:\\.\\d+)?)?|PYTHON',
  libraries: /\b(?:[Tt]kinter|[Pp]y[Gg]ame|[Dd]jango|[Ff]ast[Aa][Pp][Ii]|Flask(?! of)|PyQt\d?|argparse)\b/g,
  tag: 'python',
  tags: { 'py pyw pyi': 'python python3 py py3' },
  checked: true,
  mutation: () => mutation,
  interpreted: true,
  units,
  api: pythonApi,
  entry: 'main.py',
  guide,
  isSource,
  isTest,
  parses: async (path, text) =>
    !isSource(path) ||
    // The grammar accepts a block with nothing in it, which is just how a reply that was cut off ends.
    withTree(
      'python',
      text,
      (root) => !root.hasError && root.descendantsOfType('block').every((block) => block.namedChildCount > 0),
    ),
  outline: async (path, text) => (isSource(path) ? outline(text) : ''),
  mend: withForgottenImports,
  placeholders,
  dependencies,
  requested,
  kindOf,
  manifest: (files, _entry, packages) => manifest(files, packages),
  callStep,
  caseTests(cases, entry, setting) {
    const start = commands(setting.files, entry, []).run ?? '';
    return caseFiles('tests/test_cases.py', new URL('case-runner.py', import.meta.url), cases, start, setting);
  },
  skipTests,
  commands,
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
};
