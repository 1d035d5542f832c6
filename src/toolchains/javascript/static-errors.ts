import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { compileFunction, Script } from 'node:vm';
import { execa } from 'execa';
import type { Files } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import type { Problem } from '../language.js';
import { within } from '../paths.js';
import { ordered } from '../problems.js';
import { lineOf, withTree } from '../syntax.js';
import { definiteProblems } from './definite.js';
import { type Module, modulesOf } from './imports.js';
import { appIn, packageOf } from './package-file.js';
import { isTypeScript, sourcesOf } from './paths.js';
import { tsc } from './tsc.js';

const endings = ['', '.js', '.json', '.cjs', '.mjs', '.jsx', '.ts', '.tsx', '.d.ts'];

export function missingModules({ path, imports }: Module, exists: (path: string) => boolean): Problem[] {
  return imports.flatMap(({ specifier, line, by, optional }) => {
    const missing = (note = ''): Problem[] => [
      { path, line, errorType: 'ModuleNotFoundError', message: `Cannot find module '${specifier}'${note}` },
    ];
    if (optional) return [];
    if (specifier.startsWith('node:'))
      return isBuiltin(specifier) ? [] : missing(` in Node ${process.versions.node.split('.')[0]}`);
    if (!specifier.startsWith('.')) return [];
    const target = posix.join(path, '..', specifier.replace(/[?#].*/, ''));
    if (exists(target) || (isTypeScript(path) && exists(target.replace(/js(x?)$/, 'ts$1')))) return [];
    const guessed = [target, posix.join(target, 'index')].some((stem) => endings.some((end) => exists(stem + end)));
    if (!guessed) return missing();
    return by === 'import' && !isTypeScript(path)
      ? missing(': an import needs the full file name, with its extension')
      : [];
  });
}

/** The compiler takes these names for granted everywhere, but an ES module has none of them. */
function commonJsNames(path: string, text: string): Promise<Problem[]> {
  return withTree(isTypeScript(path) ? 'typescript' : 'javascript', text, (root) => {
    const uses = root
      .descendantsOfType(['identifier', 'shorthand_property_identifier_pattern'])
      .filter((node) => /^(?:require|module|__dirname|__filename)$/.test(node.text));
    const isUse = (type = ''): boolean =>
      /^(?:call_expression|member_expression|arguments|binary_expression|template_substitution)$/.test(type);
    const declared = new Set(uses.filter((node) => !isUse(node.parent?.type)).map((node) => node.text));
    return uses
      .filter((node) => !declared.has(node.text))
      .map((node) => ({
        path,
        line: lineOf(node),
        errorType: 'ReferenceError',
        message: `${node.text} is not defined in an ES module`,
      }));
  });
}

/** The syntax of a web app's sources. Their names and imports are for the app's own build and type check to judge. */
export async function appSyntax(all: Files, app: string): Promise<Problem[]> {
  const sources = sourcesOf(all).filter(([path]) => within(app, path) && !path.endsWith('.d.ts'));
  const typed = sources.map(([path, text]): [string, string] => [
    path.replace(/\.[cm]?js$/, '$&.jsx'),
    plainText(text),
  ]);
  const found = (await tsc(typed, 'browser', true)).map(({ path, line, message }) => ({
    path: all.has(path) ? path : path.slice(0, -4),
    line,
    message,
  }));
  return ordered(found.map((each) => ({ ...each, errorType: 'SyntaxError' })));
}

export async function staticErrors(all: Files, exists: (path: string) => boolean): Promise<Problem[]> {
  const app = appIn(all);
  if (app === '.') return appSyntax(all, app);
  const files = new Map(
    sourcesOf(all)
      .filter(([path]) => !app || !within(app, path))
      .map(([path, text]) => [path, plainText(text)]),
  );
  const modules = await modulesOf(files);
  const { type } = packageOf(all);
  // Scripts that a server hands to the browser live among other globals, so only their syntax is judged.
  const pages = [...all].flatMap(([path, text]) => (/\.html?$/.test(path) ? [text] : [])).join('\n');
  const isServed = (path: string): boolean =>
    /(?:^|\/)(?:public|static|client|www)\//.test(path) || pages.includes(`${posix.basename(path)}"`);
  const isModule = ({ path, style }: Module): boolean =>
    /\.m[jt]s$/.test(path) || (!/\.c[jt]s$/.test(path) && (isServed(path) ? style : (type ?? style)) === 'module');
  const plain = modules.filter(({ path }) => /\.[cm]?js$/.test(path));
  const problems = await syntaxErrors(
    plain.map((each) => ({
      path: each.path,
      text: files.get(each.path) ?? '',
      style: isModule(each) ? 'module' : 'commonjs',
    })),
  );
  if (problems.length > 0) return ordered(problems);
  const onNode = modules.filter(({ path }) => !isServed(path));
  for (const each of onNode) {
    problems.push(...missingModules(each, exists));
    const isSure = isModule(each) && (!isTypeScript(each.path) || type === 'module');
    if (isSure) problems.push(...(await commonJsNames(each.path, files.get(each.path) ?? '')));
  }
  const sources = onNode.map(({ path }): [string, string] => [path, files.get(path) ?? '']);
  const drivesBrowser = modules.some(({ imports }) =>
    imports.some(({ specifier }) => /^(?:puppeteer|playwright|electron|react|vue)/.test(specifier)),
  );
  const scope = { mayExist: () => drivesBrowser, strict: new Set(onNode.filter(isModule).map(({ path }) => path)) };
  return ordered([...problems, ...(await definiteProblems(await tsc(sources, 'node'), sources, scope))]);
}

type Style = 'module' | 'commonjs' | 'script';

async function complaint(text: string, style: Style): Promise<string> {
  if (style === 'module') {
    const options = { input: text, reject: false, env: { NODE_OPTIONS: '' }, timeout: 60_000 };
    return (await execa(process.execPath, ['--check', '--input-type=module'], options)).stderr;
  }
  try {
    if (style === 'script') new Script(text, { filename: '[stdin]' });
    else compileFunction(text, ['exports', 'require', 'module', '__filename', '__dirname'], { filename: '[stdin]' });
    return '';
  } catch (error) {
    return error instanceof Error ? (error.stack ?? '') : '';
  }
}

interface Source {
  path: string;
  text: string;
  style: Style;
}

const sift = `
const texts = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const compiles = (text) => { try { return Boolean(new (require('node:vm').SourceTextModule)(text)); } catch { return false; } };
console.log(JSON.stringify(texts.map(compiles)));
`;

/** Only `node --check` gives a module's faulty line, at a process a file, so one process first finds the sound ones. */
async function soundModules(sources: Source[]): Promise<Set<Source>> {
  const modules = sources.filter(({ style }) => style === 'module');
  if (modules.length < 2) return new Set();
  const input = JSON.stringify(modules.map(({ text }) => text));
  const { stdout } = await execa(process.execPath, ['--experimental-vm-modules', '-e', sift], {
    input,
    env: { NODE_OPTIONS: '' },
  });
  const compiles: boolean[] = JSON.parse(stdout);
  return new Set(modules.filter((_, index) => compiles[index]));
}

/** Asks the engine itself, which compiles each text and runs none of it. */
export async function syntaxErrors(sources: Source[]): Promise<Problem[]> {
  const sound = await soundModules(sources);
  const problems: Problem[] = [];
  for (const { path, text, style } of sources.filter((each) => !sound.has(each))) {
    const report = await complaint(text, style);
    const message = /^SyntaxError: (.*)/m.exec(report)?.[1];
    const line = Number(/\[stdin\]:(\d+)/.exec(report)?.[1] ?? 1);
    if (message) problems.push({ path, line, message, errorType: 'SyntaxError' });
  }
  return problems;
}
