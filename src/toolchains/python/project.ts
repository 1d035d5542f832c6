import { posix } from 'node:path';
import type { PackageStatus } from '../../core/evidence.js';
import type { Report } from '../../core/result.js';
import type { Files } from '../../core/snapshot.js';
import { appIn } from '../javascript/package-file.js';
import { shellPath } from '../paths.js';
import { isManaged } from './declared.js';
import { dependencies, normalName } from './packages.js';
import { holdsTests, usesPytest } from './paths.js';

export async function manifest(files: Files, packages: PackageStatus[]): Promise<Files> {
  const lines = (await dependencies(files)).flatMap((name) => {
    const known = packages.find((each) => normalName(each.name) === name);
    // Anyone could register a name that the model made up, so it is never handed to the user's pip.
    if (known?.status === 'unknown') return [];
    return [known?.version ? `${name}==${known.version}\n` : `${name}\n`];
  });
  const list = isManaged(files) ? files.get('requirements.txt') : lines.join('');
  return new Map([
    [
      '.gitignore',
      files.get('.gitignore') ?? `__pycache__/\n*.pyc\n.venv/\n${files.has('manage.py') ? 'db.sqlite3\n' : ''}`,
    ],
    ['requirements.txt', list || '# This project needs only the standard library.\n'],
  ]);
}

/** A file inside a package is started as a module, or else its own package could not be imported. */
export function startArguments(files: Files, entry: string): string[] {
  const folder = posix.dirname(entry);
  const text = files.get(entry) ?? '';
  const top = entry.split('/')[0];
  const importsOwnPackage = [...text.matchAll(/^(?:from|import) (\w*)[. \r\n]/gm)].some(
    ([, name]) => name === '' || name === top,
  );
  if (folder === '.' || !importsOwnPackage || !/^[\w/]+\.py$/.test(entry)) return [entry];
  return ['-m', entry.replace(/(?:\/__main__)?\.py$/, '').replaceAll('/', '.')];
}

function testCommand(files: Files, python: string): string | undefined {
  const tests = [...files].filter(([path]) => holdsTests(path));
  if (tests.length === 0) return undefined;
  if (usesPytest(files)) return `${python} -m pytest`;
  if (files.has('manage.py'))
    return `${python} manage.py test${tests.some(([path]) => path.startsWith('tests/')) && !files.has('tests/__init__.py') ? ' . tests' : ''}`;
  const folders = [...new Set(tests.map(([path]) => posix.dirname(path)))];
  const pattern = tests.some(([path]) => !posix.basename(path).startsWith('test')) ? " -p '*test*.py'" : '';
  const relative = tests.some(([, text]) => /^from \./m.test(text)) ? ' -t .' : '';
  return folders
    .map((folder) => `${python} -m unittest discover -s ${shellPath(folder)}${relative}${pattern}`)
    .join(' && ');
}

export function commands(files: Files, entry: string, packages: PackageStatus[]): Report['commands'] {
  const hasPackages = packages.some(({ status, language }) => status !== 'unknown' && !language);
  const extra = usesPytest(files) && !packages.some(({ name }) => name === 'pytest') ? ' pytest' : '';
  const python = hasPackages ? '.venv/bin/python' : 'python3';
  const args = startArguments(files, entry);
  const test = testCommand(files, hasPackages || extra ? '.venv/bin/python' : python);
  const app = appIn(files);
  const installs = [
    ...(hasPackages || extra ? [`python3 -m venv .venv && .venv/bin/pip install -r requirements.txt${extra}`] : []),
    ...(app ? [`npm install --prefix ${app} && npm run build --prefix ${app}`] : []),
  ];
  const inBrowser = app && [...files.keys()].some((path) => /\.spec\.[jt]s$/.test(path));
  const tests = [
    test,
    inBrowser && `${hasPackages ? 'PATH="$PWD/.venv/bin:$PATH" ' : ''}npm test --prefix ${app}`,
  ].filter(Boolean);
  const django = `${python} manage.py migrate && ${python} manage.py runserver --noreload \${PORT:-8000}`;
  return {
    ...(installs.length > 0 && { install: installs.join(' && ') }),
    run: entry === 'manage.py' ? django : `${python} ${args.length > 1 ? args.join(' ') : shellPath(entry)}`,
    ...(tests.length > 0 && { test: tests.join(' && ') }),
  };
}
