import type { PackageStatus } from '../../core/evidence.js';
import type { Report } from '../../core/result.js';
import type { Files } from '../../core/snapshot.js';
import { isJson } from '../../core/text.js';
import { shellPath } from '../paths.js';
import { dependencies, modulesOf } from './imports.js';
import { appIn, asJson, isManaged, packageOf } from './package-file.js';
import { holdsTests, isTest, isTypeScript } from './paths.js';
import { namedTests } from './test-script.js';

/** Undefined where the files differ, so that Node decides for each of them. */
export async function moduleType(files: Files): Promise<'module' | 'commonjs' | undefined> {
  const own = packageOf(files).type;
  if (own) return own;
  const modules = (await modulesOf(files)).filter(({ path, style }) => style !== null && /\.[jt]sx?$/.test(path));
  // tsx gives a CommonJS file both `import` and `require`, and lacks only top-level await there.
  const needsCommonJs = modules.some(
    ({ path }) =>
      isTypeScript(path) &&
      !isTest(path) &&
      /\brequire[.(]|\b__dirname\b/.test(files.get(path) ?? '') &&
      !files.get(path)?.includes('import.meta'),
  );
  if (needsCommonJs) return 'commonjs';
  const styles = new Set(modules.map(({ style }) => style));
  return styles.size > 1 ? undefined : ([...styles][0] ?? 'commonjs');
}

const withSeparateTypes = [
  'better-sqlite3',
  'body-parser',
  'cookie-parser',
  'cors',
  'express',
  'jsonwebtoken',
  'koa',
  'lodash',
  'morgan',
  'multer',
  'supertest',
  'ws',
  'yargs',
];

const testFiles = (files: Files): string[] => [...files.keys()].filter(holdsTests);
const needsTsx = (files: Files, entry: string): boolean => [entry, ...testFiles(files)].some(isTypeScript);

/** A package.json that is the project's own, with the scripts that it still lacks. */
function completed(files: Files, entry: string): string {
  const text = files.get('package.json') ?? '{}';
  const { scripts } = packageOf(files);
  const plain = testFiles(files).filter((path) => files.get(path)?.includes('node:test'));
  const runner = needsTsx(files, entry) && (!appIn(files) || plain.some(isTypeScript)) ? 'npx tsx' : 'node';
  const others = scripts.test?.split(' && ').filter((step) => !/ --test\b|no test specified|^exit 1$/.test(step)) ?? [];
  const test =
    [...others, ...(plain.length > 0 ? [`${runner} --test ${namedTests(plain, files)}`] : [])].join(' && ') ||
    scripts.test;
  const start = scripts.start ?? `${runner} ${shellPath(entry)}`;
  if (!isJson(text) || (test === scripts.test && start === scripts.start)) return text;
  return asJson({ ...JSON.parse(text), scripts: { ...scripts, start, test } });
}

export async function manifest(files: Files, entry: string, packages: PackageStatus[]): Promise<Files> {
  const ignore: [string, string] = ['.gitignore', files.get('.gitignore') ?? 'node_modules/\n'];
  if (isManaged(files)) return new Map([ignore, ['package.json', completed(files, entry)]]);
  const statusOf = (name: string): PackageStatus | undefined => packages.find((each) => each.name === name);
  // Anyone could register a name that the model made up, so it is never handed to the user's npm.
  const names = (await dependencies(files)).filter((name) => statusOf(name)?.status !== 'unknown');
  const runner = needsTsx(files, entry) ? 'tsx' : 'node';
  const tests = namedTests(testFiles(files), files);
  const types = names.filter((name) => withSeparateTypes.includes(name)).map((name) => [`@types/${name}`, '*']);
  const { name = 'app', description } = packageOf(files);
  const content = {
    name,
    version: '1.0.0',
    private: true,
    description,
    type: await moduleType(files),
    scripts: { start: `${runner} ${shellPath(entry)}`, test: `${runner} --test ${tests}`.trim() },
    dependencies: Object.fromEntries(names.map((name) => [name, statusOf(name)?.version || '*'])),
    ...(runner === 'tsx' && { devDependencies: { ...Object.fromEntries(types), '@types/node': '^20', tsx: '^4' } }),
  };
  return new Map([ignore, ['package.json', asJson(content)]]);
}

export function commands(files: Files, entry: string, packages: PackageStatus[]): Report['commands'] {
  const installs = isManaged(files) || needsTsx(files, entry) || packages.some(({ status }) => status !== 'unknown');
  return {
    ...(installs && { install: 'npm install' }),
    run:
      appIn(files) === '.'
        ? 'npm run build && npm start'
        : `${isTypeScript(entry) ? 'npx tsx' : 'node'} ${shellPath(entry)}`,
    ...(testFiles(files).length > 0 && { test: 'npm test' }),
  };
}
