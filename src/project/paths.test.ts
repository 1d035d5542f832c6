import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkPath } from './paths.js';

test.each([
  ['./ui\\parts//Button.test.js', 'ui/parts/Button.test.js'],
  ['.gitignore', '.gitignore'],
  ['.github/a..b.yml', '.github/a..b.yml'],
  ['__proto__', '__proto__'],
  ['src/日本 語.py', 'src/日本 語.py'],
])('takes %s', (given, path) => expect(checkPath(given, ['src/a.py'])).toEqual({ path }));

test.each([
  ['..', ['../x', 'a/../b', 'a\\..\\b']],
  ['outside', ['/etc/x', 'C:\\x', 'c:x', '\\\\host\\x', '~/x', './~/x']],
  ['belongs to git', ['.git/hooks/x', 'a/.GIT/x', '.git', '.git./x', 'GIT~1/x']],
  ['control', ['a\0', 'a\nb', '\x1b[2J', '.g\u200cit/x', '\ud800']],
  ['longer', ['é'.repeat(128), 'a/'.repeat(300)]],
  ['not name a file', ['', '.', 'a/', ' ']],
  ['already a folder', ['src']],
  ['that is a file', ['src/a.py/b']],
  ['only by case', ['src/A.py', 'Src/b.py', 'SRC']],
])('refuses with "%s"', (reason, paths) => {
  for (const path of paths) expect(checkPath(path, ['src/a.py'])).toEqual({ problem: expect.stringContaining(reason) });
});

const piece = fc.constantFrom('a', 'A', 'b', '/', '/', '\\', '.', '..', '.git', '~', 'c:', ' ', '\0');
const anyPath = fc.string({ unit: piece, maxLength: 6 });

test('accepted paths are normal, inside the project, and fit together on any file system', () => {
  const property = fc.property(fc.array(anyPath, { maxLength: 60, size: 'max' }), (paths) => {
    const accepted = new Set<string>();
    for (const given of paths) {
      const checked = checkPath(given, accepted);
      if ('problem' in checked) continue;
      expect(checkPath(checked.path)).toEqual(checked);
      expect(posix.resolve('/project', checked.path)).toBe(`/project/${checked.path}`);
      expect(checked.path.split('/')).not.toContain('.git');
      accepted.add(checked.path);
    }
    const folded = [...accepted].map((path) => `${path.toLowerCase()}/`);
    for (const path of folded) expect(folded.filter((other) => other.startsWith(path))).toHaveLength(1);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
