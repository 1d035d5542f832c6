import ignore from 'ignore';
import type { Files } from '../core/snapshot.js';

/** Installed packages and caches are no part of a project, even where nobody wrote a .gitignore. */
export const installed = [
  'node_modules',
  '.venv',
  'venv',
  '__pycache__',
  '.tox',
  '.*_cache',
  '.DS_Store',
  '.hg',
  '.svn',
];
/** What running or building a program leaves behind. */
const litter = [
  '*.pyc',
  '*.egg-info',
  '.coverage',
  '*.o',
  '*.class',
  '*.tsbuildinfo',
  'nohup.out',
  '/target/',
  '/coverage/',
  '/test-results/',
  '/e2e/test-results/',
];

/** The paths that the project's own .gitignore files exclude, or that are litter. As in git, the deepest rule decides. */
export function ignoredIn(files: Files, paths: string[]): Set<string> {
  const rulesOf = (text: string | string[]): ignore.Ignore =>
    ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  const own = [...files]
    .filter(([path]) => /(?:^|\/)\.gitignore$/.test(path))
    .map(([path, text]) => ({ folder: path.slice(0, -'.gitignore'.length), rules: rulesOf(text) }))
    .sort((a, b) => b.folder.length - a.folder.length);
  const all = [...own, { folder: '', rules: rulesOf([...installed, ...litter]) }];
  const isIgnored = (path: string): boolean => {
    for (const { folder, rules } of all.filter(({ folder }) => path.startsWith(folder))) {
      const { ignored, unignored } = rules.test(path.slice(folder.length));
      if (ignored || unignored) return ignored;
    }
    return false;
  };
  return new Set(paths.filter(isIgnored));
}
