import type { Files } from '../../core/snapshot.js';
import { caseFiles } from '../cases.js';
import type { Guide, Language } from '../language.js';
import { generalRules } from '../rules.js';
import { withTree } from '../syntax.js';
import { javascriptApi } from './api.js';
import { appGuide, packagesOf, stackOf } from './app.js';
import { callStep } from './calls.js';
import { tracedTests } from './coverage.js';
import { dependencies, requested } from './imports.js';
import { mutationFor } from './mutation.js';
import { outline } from './outline.js';
import { appIn, declared, isManaged } from './package-file.js';
import { grammarOf, isSource, isTest, isTypeScript, sourcesOf } from './paths.js';
import { placeholders } from './placeholders.js';
import { commands, manifest } from './project.js';
import { withTests } from './test-script.js';
import { skipTests } from './tests.js';
import { units } from './units.js';

async function kindOf(files: Files): Promise<'server' | 'page' | null> {
  const listens = sourcesOf(files)
    .filter(([path]) => !isTest(path))
    .map(([path, text]) =>
      withTree(grammarOf(path), text, (root) => {
        const called = root.descendantsOfType('call_expression').map((call) => call.childForFieldName('function'));
        const calls = (name: string): boolean =>
          called.some((each) => (each?.childForFieldName('property') ?? each)?.text === name);
        return (
          (calls('listen') && /createServer|express|fastify|koa|\bport\b/i.test(text)) ||
          (calls('serve') && text.includes('@hono/'))
        );
      }),
    );
  return (await Promise.all(listens)).includes(true) ? 'server' : appIn(files) === '.' ? 'page' : null;
}

function guideFor(typescript: boolean): Guide {
  const modules = typescript ? 'Import every module that you use.' : 'Load every module that you use with require.';
  const command = [
    'Command-line arguments are strings in process.argv.slice(2); convert them as needed.',
    'Read standard input only if the requirement says that data comes from it, and then all at once, with fs.readFileSync(0, "utf8").',
    'Never use readline and never print a prompt.',
    'Print exactly the output that is asked for, with no extra words or labels.',
    modules,
  ];
  const extra = {
    interactive: ['Read lines with the readline module: Node has no prompt() or alert().'],
    server: [
      "Start the server from the entry file itself. Use only Node's own modules unless a framework is asked for.",
    ],
    window: [],
    page: [],
  };
  return {
    rules: (kind) => (kind === 'command' ? command : [...generalRules[kind], ...extra[kind]]),
    opening: () => '',
    ofProject: appGuide,
    tests:
      `Write tests in files named test/<topic>.test.${typescript ? 'ts' : 'js'}, importing test from node:test and assert from node:assert/strict, with no other framework. ` +
      `They run from the project folder, so they can load its modules or start it with child_process and ${typescript ? 'npx tsx' : 'node'}.`,
  };
}

/** An .mjs file, which runs whatever the project's module type is. */
const caseTests: Language['caseTests'] = (given, entry, setting) => {
  const typed = (line: string): string =>
    isTypeScript(entry) ? line.replace(/\b(?:(?:npx )?ts-node|node)(?= \S+\.ts\b)/g, 'npx tsx') : line;
  const cases = given.map((each) => ({
    ...each,
    steps: each.steps.map((step) => ({ ...step, command: typed(step.command) })),
  }));
  const start = commands(setting.files, entry, []).run ?? '';
  return caseFiles('test/cases.test.mjs', new URL('case-runner.mjs', import.meta.url), cases, start, setting);
};

export const javascript: Language = {
  name: 'javascript',
  title: 'JavaScript',
  aliases: ['js', 'node', 'nodejs', 'node.js', 'ecmascript', 'mjs', 'cjs'],
  extensions: ['js', 'mjs', 'cjs', 'jsx'],
  spelling: '[Jj]ava[Ss]cript|JS|[Nn]ode\\.?[Jj][Ss]|Node(?: \\d\\d)?',
  libraries:
    /\b(?:[Ee]xpress(?:\.?js\b| (?:REST )?(?:app|API|server|backend))|[Ff]astify|CommonJS|(?:[Uu]sing|[Ww]ith|\b[Aa]n) Express\b(?! [A-Z]))/g,
  tag: 'javascript',
  tags: { 'js mjs cjs jsx ts tsx mts cts': 'javascript js mjs node nodejs jsx typescript ts tsx' },
  checked: true,
  mutation: (path) => mutationFor(grammarOf(path)),
  interpreted: true,
  units,
  api: javascriptApi,
  entry: 'main.js',
  guide: guideFor(false),
  isSource,
  isTest,
  parses: async (path, text) => !isSource(path) || withTree(grammarOf(path), text, (root) => !root.hasError),
  outline: async (path, text) => (isSource(path) ? outline(path, text) : ''),
  placeholders: (files) => placeholders(sourcesOf(files)),
  dependencies,
  declared: async (files) => declared(files),
  isManaged,
  lockFile: 'package-lock.json',
  scaffolds(target, requirement) {
    const stack = stackOf(target, requirement);
    if (stack.length === 0 || target.kind === 'command') return null;
    const isPlain =
      target.language === 'javascript' || (/\bjavascript\b/i.test(requirement) && !/\btypescript\b/i.test(requirement));
    const needed = stack.join() !== 'tailwind';
    return {
      framework: stack.join(' '),
      language: isPlain ? 'javascript' : 'typescript',
      packages: packagesOf(stack),
      needed,
    };
  },
  requested,
  kindOf,
  manifest,
  withTests,
  callStep,
  caseTests,
  skipTests,
  tracedTests,
  commands,
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
};

export const typescript: Language = {
  ...javascript,
  name: 'typescript',
  title: 'TypeScript',
  aliases: ['ts', 'tsx'],
  extensions: ['ts', 'mts', 'cts', 'tsx'],
  spelling: '[Tt]ype[Ss]cript|TS',
  libraries: /\b(?:Next\.?[Jj][Ss])\b/g,
  tag: 'typescript',
  entry: 'main.ts',
  guide: guideFor(true),
};
