import type { Suite } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import { plainText } from '../core/text.js';
import { skipTests as skipInJavaScript } from './javascript/skip-tests.js';
import { isSource } from './python/paths.js';
import { skipTests as skipInPython } from './python/skip-tests.js';

/** The test files that hold withdrawn tests, with those marked as skipped, so that the delivered tests pass. */
export async function skipWithdrawn(files: Files, withdrawn: Suite['withdrawn']): Promise<Files> {
  const changed = new Map<string, string>();
  for (const [path, text] of files) {
    const reasons = new Map<string, string>();
    for (const { file, test = '', reason } of withdrawn) {
      if (file === path) reasons.set(test, `Withdrawn: ${reason.replace(/\s+/g, ' ')}`);
    }
    if (reasons.size === 0) continue;
    const [skip, comment] = isSource(path) ? [skipInPython, '#'] : [skipInJavaScript, '//'];
    const skipped = reasons.has('') ? null : await skip(path, plainText(text), reasons);
    // With no test left, the fault may be in the file's imports, so none of it may run.
    const lines = [...new Set(reasons.values()), ...plainText(text).trimEnd().split('\n')];
    changed.set(path, skipped ?? lines.map((line) => `${`${comment} ${line}`.trimEnd()}\n`).join(''));
  }
  return changed;
}
