import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { buildDist, root } from './support/command.js';

/** The statements of a module's declaration file, without comments. The compiler starts each in the first column. */
function statementsOf(module: string): string[] {
  return readFileSync(join(root, 'dist', module.replace(/\.js$/, '.d.ts')), 'utf8')
    .replace(/^ *\/\*\*[\s\S]*?\*\/\n/gm, '')
    .split(/^(?=[a-z])/m);
}

/** What the papers add to the core's interfaces. */
function mergedInterfaces(): { module: string; name: string; declaration: string }[] {
  return readdirSync(join(root, 'dist/papers'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.js'))
    .flatMap((path) =>
      statementsOf(`papers/${path}`)
        .filter((statement) => statement.startsWith('declare module'))
        .flatMap((block) => [...block.matchAll(/^ {4}interface (\w+) [\s\S]*?^ {4}\}\n/gm)])
        .map(([text, name = '']) => ({
          module: `papers/${path}`,
          name,
          declaration: text.replace(/^ {4}/gm, ''),
        })),
    );
}

/** The library's exports, and each declaration of ours that they lead to. Other changes to the code do not show here. */
function exportedTypes(): string {
  const reached = new Set<string>();
  const followed = new Set<string>();
  const merged = mergedInterfaces();
  function reach(module: string, declaration: string): void {
    reached.add(declaration);
    for (const [, inline, used = ''] of declaration.matchAll(/(?:import\(["'](\.[^"']*)["']\)\.)?\b(\w+)\b(?!\??:)/g)) {
      follow(inline ? posix.join(module, '..', inline) : module, used);
    }
  }
  function follow(module: string, name: string): void {
    if (followed.has(`${module} ${name}`)) return;
    followed.add(`${module} ${name}`);
    for (const statement of statementsOf(module)) {
      const [, list = '', from = ''] = /^(?:import|export) (?:type )?\{(.*)\} from '(\..*)'/.exec(statement) ?? [];
      const binding = list.split(',').map((item) => item.replace('type ', '').trim().split(' as '));
      const original = binding.find((names) => names.at(-1) === name)?.[0];
      if (original) follow(posix.join(module, '..', from), original);
      const declaration = statement.replace(/^(?:export )?(?:declare )?/, '');
      const declared = /^(?:abstract )?(?:type|interface|class|function|const|enum) (\w+)/.exec(declaration)?.[1];
      if (declared !== name) continue;
      reach(module, declaration);
      for (const more of merged) if (more.name === name) reach(more.module, more.declaration);
    }
  }
  const names = statementsOf('index.js').flatMap((statement) => /\{(.*)\}/.exec(statement)?.[1]?.split(',') ?? []);
  const exported = names.map((name) => name.trim()).sort();
  for (const name of exported) follow('index.js', name.split(' ').at(-1) ?? '');
  return [`export {\n${exported.map((name) => `    ${name},\n`).join('')}};\n`, ...[...reached].sort()].join('\n');
}

test('the exported types are as recorded; after an intended change, run: npm run renew-types', async () => {
  buildDist();
  await expect(exportedTypes()).toMatchFileSnapshot('fixtures/exported-types.txt');
});
