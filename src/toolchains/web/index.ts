import type { Files } from '../../core/snapshot.js';
import { appGuide } from '../javascript/app.js';
import { javascript } from '../javascript/index.js';
import { inlineMutation } from '../javascript/mutation.js';
import { appIn, asJson, isManaged } from '../javascript/package-file.js';
import { holdsTests, sourcesOf } from '../javascript/paths.js';
import { placeholders as scriptPlaceholders } from '../javascript/placeholders.js';
import { namedTests, withTests } from '../javascript/test-script.js';
import type { Language, Problem } from '../language.js';
import { shellPath } from '../paths.js';
import { saysUnfinished } from '../placeholders.js';
import { ordered, placeholder } from '../problems.js';
import { generalRules } from '../rules.js';
import { browserTestGuide, needsServer, pageSettings, servingAdvice } from './browser.js';
import { isPage, readPage } from './page.js';

async function placeholders(files: Files): Promise<Problem[]> {
  const sources = sourcesOf(files);
  const problems: Problem[] = [];
  for (const [path, text] of [...files].filter(([path]) => isPage(path))) {
    const { scripts, loneComments } = await readPage(text);
    sources.push(...scripts.map((script): [string, string] => [path, script.text]));
    for (const comment of loneComments.filter((each) => saysUnfinished(each.text))) {
      problems.push(placeholder(path, comment.line, 'This element has a comment in place of its content.'));
    }
  }
  return ordered([...problems, ...(await scriptPlaceholders(sources))]);
}

/** What a script or a style sheet needs to know of a page: its ids, classes and the files that it loads. */
async function outline(path: string, text: string): Promise<string> {
  if (isPage(path))
    return (text.match(/<[a-z][^<>]{0,500}>/gi) ?? [])
      .filter((tag) => /\s(?:id|class|src|href|on\w+)=/.test(tag))
      .join('\n');
  if (!path.endsWith('.css')) return javascript.outline(path, text);
  return text
    .split('{')
    .slice(0, -1)
    .map((part) => `${part.split(/[};]/).at(-1)?.trim()} { ... }`)
    .join('\n');
}

async function parses(path: string, text: string): Promise<boolean> {
  if (!isPage(path)) return javascript.parses(path, text);
  const { scripts } = await readPage(text);
  return !(await Promise.all(scripts.map((script) => javascript.parses('inline.js', script.text)))).includes(false);
}

const browserTests = (files: Files): string[] =>
  [...files].filter(([path, text]) => holdsTests(path) && text.includes('@playwright/test')).map(([path]) => path);

export const web: Language = {
  name: 'web',
  title: 'HTML, CSS and JavaScript',
  aliases: ['html', 'html5', 'css', 'page', 'webpage', 'browser'],
  extensions: ['html', 'htm', 'css'],
  spelling: 'HTML5?|html5?',
  tag: 'html',
  tags: { 'html htm vue svelte': 'html htm xml vue svelte', 'css scss': 'css scss' },
  checked: true,
  mutation: (path) => (/\.(?:html?|vue|svelte)$/i.test(path) ? inlineMutation : null),
  entry: 'index.html',
  guide: {
    rules: () => [...generalRules.page, 'Use plain script tags, not modules, so that the page opens from a folder.'],
    opening: () => '<!DOCTYPE html>\n',
    tests:
      'Write tests in files named test/<topic>.test.js, with node:test and node:assert/strict only. They run in Node with no browser, so test only logic that needs no page.',
    ofProject: (files, hasTools) =>
      appGuide(files, hasTools) ??
      (hasTools ? { tests: browserTestGuide('mjs', 'index.html') + servingAdvice(files) } : undefined),
  },
  isSource: (path) => /\.(?:html?|css|m?js)$/i.test(path),
  isTest: javascript.isTest,
  parses,
  outline,
  placeholders,
  dependencies: async () => [],
  scaffolds: javascript.scaffolds,
  requested: () => [],
  kindOf: async () => 'page',
  async manifest(files, entry, packages) {
    if (isManaged(files)) return javascript.manifest(files, entry, packages);
    if (browserTests(files).length === 0) return new Map([['.gitignore', files.get('.gitignore') ?? '.DS_Store\n']]);
    const others = [...files.keys()].filter((path) => holdsTests(path) && !browserTests(files).includes(path));
    const test = ['playwright test', ...(others.length > 0 ? [`node --test ${namedTests(others, files)}`] : [])].join(
      ' && ',
    );
    return new Map([
      [
        '.gitignore',
        [
          ...new Set([
            ...(files.get('.gitignore') ?? '.DS_Store').trimEnd().split('\n'),
            'node_modules/',
            'test-results/',
            '',
          ]),
        ].join('\n'),
      ],
      [
        'package.json',
        asJson({ name: 'app', private: true, scripts: { test }, devDependencies: { '@playwright/test': '^1' } }),
      ],
      ['playwright.config.mjs', pageSettings(files)],
    ]);
  },
  withTests,
  caseTests: () => new Map(),
  commands(files, entry, packages) {
    if (appIn(files) === '.') return javascript.commands(files, entry, packages);
    const tests = [...files.keys()].filter(holdsTests).map(shellPath);
    return {
      run: needsServer(files)
        ? 'python3 -m http.server --bind 127.0.0.1'
        : `${process.platform === 'darwin' ? 'open' : 'xdg-open'} ${shellPath(entry)}`,
      ...(tests.length > 0 && { test: `node --test ${tests.join(' ')}` }),
      ...(browserTests(files).length > 0 && { install: 'npm install', test: 'npm test' }),
    };
  },
  async toolchain(cacheDir) {
    const { staticErrors } = await import('./static-errors.js');
    return { ...(await javascript.toolchain(cacheDir)), staticErrors };
  },
};
