import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import '../src/chain/steps/index.js';
import '../src/papers/index.js';
import { dialogueVariables } from '../src/agent/inception.js';
import { conditionNames } from '../src/chain/conditions.js';
import { memoryVariables } from '../src/chain/memory.js';
import { stepKinds } from '../src/chain/registry.js';
import { root } from './support/command.js';
import { desk, program } from './support/desk.js';

const read = (path: string): string => readFileSync(join(root, path), 'utf8');
const prose = (path: string): string => read(path).replace(/^```[\s\S]*?^```/gm, '');
const docs = readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)];

test('docs/reference.md is what "npm run reference" writes', async () => {
  const { reference } = await import(join(root, 'scripts/reference.js'));
  expect(read('docs/reference.md')).toBe(reference());
});

test('the reference names each step kind, step key, condition and variable', () => {
  const keys = [...stepKinds.values()].flatMap(({ schema }) => Object.keys(schema.shape));
  const names = [...stepKinds.keys(), ...keys, ...conditionNames, ...memoryVariables, ...dialogueVariables];
  const [, section = ''] = read('docs/reference.md').split('\n## Chains\n');
  expect(names.filter((name) => !section.includes(`\`${name}\``))).toEqual([]);
});

test('each link leads to a file and a heading, and the README to each page', () => {
  const anchors = (path: string): string[] =>
    [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title = '']) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(root, target)) && (!anchor || anchors(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(docs.filter((name) => !read('README.md').includes(`(docs/${name}`))).toEqual([]);
});

test("the tutorial's commands do what it says", async () => {
  const printing = (value: string): string => `import statistics\nimport sys\n\nprint(f"{${value}:g}")`;
  const median = 'statistics.median(map(float, sys.argv[1:]))';
  const largest = `(max(map(float, sys.argv[2:])) if sys.argv[1] == '--max' else ${median})`;
  const { cwd, server, run } = await desk(({ messages }) =>
    program(printing(JSON.stringify(messages).includes('--max') ? largest : median)),
  );
  const env = { OPENAI_BASE_URL: server.url, SUREFOOT_STRENGTH: 'weak' };
  const lines = [...read('docs/tutorial.md').matchAll(/^```sh\n([\s\S]*?)^```/gm)]
    .flatMap(([, block = '']) => block.match(/(?:'[^']*'|[^\n'])+/g) ?? [])
    .filter((line) => !line.startsWith('npm '));

  let id = '';
  const outcomes = [];
  for (const line of lines) {
    const [name, ...args] = parse(line.replace(/\bRUN\b/, id)) as string[];
    if (name !== 'surefoot') {
      outcomes.push(`${name}: ${execSync(line, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim()}`);
      continue;
    }
    const { code, stdout } = await run(args, { env });
    if (args[0] === 'build' || args[0] === 'change') id = /^Run +(\S+) on /m.exec(stdout)?.[1] ?? '';
    outcomes.push([args[0], code, ...(/^(?:PASSED|UNPROVEN|FAILED)/m.exec(stdout) ?? [])].join(' '));
  }
  expect(outcomes).toEqual([
    ...['init 0', 'doctor 0', 'build 0 PASSED', 'python3: 4.5', 'runs 0', 'show 0 PASSED'],
    ...[expect.stringMatching(/^change 0/), 'python3: 9', 'echo: ', 'verify 1 FAILED', 'git: ', 'undo 0'],
  ]);
  expect(readFileSync(join(cwd, 'median/main.py'), 'utf8')).not.toContain('--max');
});
