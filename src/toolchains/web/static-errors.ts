import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import { definiteProblems } from '../javascript/definite.js';
import { readModule } from '../javascript/imports.js';
import { appIn } from '../javascript/package-file.js';
import { appSyntax, missingModules, syntaxErrors } from '../javascript/static-errors.js';
import { tsc } from '../javascript/tsc.js';
import type { Problem, Project } from '../language.js';
import { ordered } from '../problems.js';
import { hasBackEnd } from './borrowed.js';
import { isPage, localPath, type Page, readPage } from './page.js';

interface Script {
  /** The name under which the compiler sees it; `shown` is the project's file that holds it. */
  path: string;
  shown: string;
  text: string;
  isModule: boolean;
}
type Exists = (path: string) => boolean;

/** An event attribute also sees the members of its element, form and document. */
const handlerScope = [
  'if',
  'click',
  'remove',
  'reset',
  'select',
  'submit',
  'getElementById',
  'querySelector',
  'showModal',
];

function missingFiles(from: string, references: Page['references'], exists: Exists): Problem[] {
  return references.flatMap(({ url, line }) => {
    const target = localPath(from, url);
    if (target === null || exists(target)) return [];
    return [
      {
        path: from,
        line,
        errorType: 'FileNotFoundError',
        message: `${url} is named here, but the project has no such file`,
      },
    ];
  });
}

function styleReferences(css: string): Page['references'] {
  // Blanked, not removed, to keep the line numbers.
  const code = css.replace(/\/\*[\s\S]*?(?:\*\/|$)|"data:[^"]*"?|'data:[^']*'?/g, (skipped) =>
    skipped.replace(/[^\n]/g, ''),
  );
  return code.split('\n').flatMap((text, index) =>
    [...text.matchAll(/(?:\burl\(["']?|@import ["'])([^"'()]{1,300})["')]/g)].map(([, url = '']) => ({
      url,
      line: index + 1,
    })),
  );
}

/** The page's scripts in order, then the modules that they import. */
async function scriptsOf(path: string, page: Page, files: Files): Promise<Script[]> {
  const scripts = page.scripts.flatMap(({ src, text, isModule }, index): Script[] => {
    if (src === undefined) return [{ path: `${path}.${index}.js`, shown: path, text, isModule }];
    const file = localPath(path, src) ?? '';
    return files.has(file)
      ? [{ path: file.replace(/(?<!\.m?js)$/, '.js'), shown: file, text: plainText(files.get(file) ?? ''), isModule }]
      : [];
  });
  for (const script of scripts) {
    for (const { specifier } of (await readModule(script.path, script.text)).imports) {
      const file = localPath(script.path, specifier) ?? '';
      if (!/\.m?js$/.test(file) || !files.has(file) || scripts.some((each) => each.path === file)) continue;
      scripts.push({ path: file, shown: file, text: plainText(files.get(file) ?? ''), isModule: true });
    }
  }
  return scripts;
}

/** A script may also serve Node, for its tests. The compiler would take it for a module, and hide its globals from the page. */
function asGlobalScript(text: string): string {
  return text.replace(/\bmodule(?=\.exports\b)|(?<![.\w$])(?:exports(?=[.[])|require(?=\())/g, '$&.$');
}

async function scriptErrors(path: string, page: Page, files: Files, exists: Exists): Promise<Problem[]> {
  const scripts = await scriptsOf(path, page, files);
  const problems = await syntaxErrors(
    scripts.map(({ shown, text, isModule }) => ({ path: shown, text, style: isModule ? 'module' : 'script' })),
  );
  if (problems.length > 0) return problems;
  for (const script of scripts) problems.push(...missingModules(await readModule(script.path, script.text), exists));
  const calls: string[] = [];
  for (const { name, line } of page.handlers.filter((each) => !handlerScope.includes(each.name))) {
    calls[line - 1] = `${calls[line - 1] ?? ''}${name}();`;
  }
  if (calls.length > 0)
    scripts.push({ path: `${path}.handlers.js`, shown: path, text: calls.join('\n'), isModule: false });
  const sources = scripts.map((each): [string, string] => [
    each.path,
    each.isModule ? `${each.text}\nexport {};` : asGlobalScript(each.text),
  ]);
  // A script that cannot be read, or a bundled library, may define any global.
  const hasUnseen = page.scripts.some(
    ({ src }) => src !== undefined && (!files.has(localPath(path, src) ?? '') || src.includes('.min.')),
  );
  const scope = {
    mayExist: (name: string) => hasUnseen || page.ids.includes(name) || /^webkit|^SpeechRecognition$/.test(name),
    strict: new Set(scripts.filter((each) => each.isModule).map((each) => each.path)),
  };
  problems.push(...(await definiteProblems(await tsc(sources, 'browser'), sources, scope)));
  return problems.map((problem) => ({
    ...problem,
    path: scripts.find((each) => each.path === problem.path)?.shown ?? path,
  }));
}

export async function staticErrors({ dir, files, entry }: Project): Promise<Problem[]> {
  const app = appIn(files);
  if (app !== undefined) return appSyntax(files, app);
  // A server may answer any address with a route, or from another folder.
  const isServed = !isPage(entry) && hasBackEnd(files);
  // Images are no text files, so they are found in the folder only.
  const exists: Exists = (path) =>
    isServed || files.has(path) || (!path.startsWith('..') && existsSync(join(dir, path)));
  const problems: Problem[] = [];
  for (const [path, text] of files) {
    if (path.endsWith('.css')) problems.push(...missingFiles(path, styleReferences(text), exists));
    if (!isPage(path)) continue;
    const page = await readPage(text);
    problems.push(...missingFiles(path, page.references, exists), ...(await scriptErrors(path, page, files, exists)));
  }
  return ordered(problems);
}
