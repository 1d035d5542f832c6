import type { ProgramKind } from '../../core/task.js';
import { caseFiles } from '../cases.js';
import { packagesOf, stackOf } from '../javascript/app.js';
import { appIn } from '../javascript/package-file.js';
import type { Guide, Inputs, Language } from '../language.js';
import { generalRules } from '../rules.js';
import { withTree } from '../syntax.js';
import { browserTestGuide } from '../web/browser.js';
import { pythonApi } from './api.js';
import { callStep } from './calls.js';
import { declared, isManaged } from './declared.js';
import { kindOf, withForgottenImports } from './imports.js';
import { mutation } from './mutation.js';
import { outline } from './outline.js';
import { dependencies, requested } from './packages.js';
import { isSource, isTest, opensWindow } from './paths.js';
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

export const windowTests =
  'They get a display: try them with `with-screen python3 -m unittest` and the file. Open the real window inside the test, and send it real events, by event_generate and update in Tkinter or pygame.event.post in pygame. Patch the main loop, the clock, random and the state of held keys where you must.';

const guide: Guide = {
  rules: (kind, inputs) => [...(kind === 'command' ? inputRules(inputs) : []), ...rules[kind]],
  opening: (kind, inputs) => (kind === 'command' && (inputs.arguments || inputs.stdin) ? 'import sys\n' : ''),
  tests:
    'Write unittest test cases in files named tests/test_<topic>.py, with the standard library only. ' +
    'They run from the project folder, so they can import its modules or start it with subprocess and sys.executable.',
  ofProject(files, hasTools) {
    const [isDjango, app] = [files.has('manage.py'), appIn(files)];
    if (!isDjango && !app)
      return hasTools && opensWindow(files) ? { tests: `${guide.tests} ${windowTests}` } : undefined;
    const django =
      'The Django project is set up in config: add your apps to it, with their migrations. It is started by `manage.py migrate` and `manage.py runserver`.';
    const front = `The front end is set up in ${app}, where src/App is still to write. \`npm run build\` there makes ${app}/dist, which the server must serve at /, beside its routes under /api. The server must take its port from PORT where that is set.`;
    return {
      rules: [
        ...(isDjango ? [django] : rules.server),
        ...(app ? [front] : []),
        'Unless another database is asked for, use SQLite; another is reached by DATABASE_URL or REDIS_URL.',
      ],
      tests: app
        ? `In the folder ${app}: ${browserTestGuide('ts', '/')}`
        : 'Write django.test.TestCase classes that use self.client, in files named tests/test_<topic>.py, and run one with `python manage.py test tests.test_<topic>`.',
    };
  },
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
  declared: async (files) => [...declared(files).keys()],
  isManaged,
  scaffolds(target, requirement) {
    const front = stackOf(target, requirement).filter((name) => name !== 'next');
    const hasFront = front.some((name) => name !== 'tailwind');
    const back = target.framework?.includes('django') || requested(requirement).includes('django') ? ['django'] : [];
    const framework = [...back, ...(hasFront ? front : [])].join(' ');
    return framework
      ? { framework, packages: [...back, ...(hasFront ? packagesOf(front) : [])], needed: hasFront }
      : null;
  },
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
