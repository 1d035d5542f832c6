import type { Suite } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import { plainText } from '../core/text.js';
import { languageOfPath } from './index.js';

/** The test files that hold withdrawn tests, with those marked as skipped, so that the delivered tests pass. */
export async function skipWithdrawn(files: Files, withdrawn: Suite['withdrawn']): Promise<Files> {
  const changed = new Map<string, string>();
  for (const [path, text] of files) {
    const reasons = new Map<string, string>();
    for (const { file, test = '', reason } of withdrawn) {
      if (file === path) reasons.set(test, `Withdrawn: ${reason.replace(/\s+/g, ' ')}`);
    }
    const skipped = reasons.size > 0 && (await languageOfPath(path)?.skipTests?.(path, plainText(text), reasons));
    if (skipped) changed.set(path, skipped);
  }
  return changed;
}
