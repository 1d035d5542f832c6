import { withTree } from '../syntax.js';
import { grammarOf } from './paths.js';
import { testCalls } from './test-calls.js';

/** Marks the named tests as skipped. Null if no test would be left. */
export function skipTests(path: string, text: string, reasons: Map<string, string>): Promise<string | null> {
  return withTree(grammarOf(path), text, (root) => {
    const tests = testCalls(root);
    const skipped = tests.filter(({ name }) => reasons.has(name));
    if (tests.length > 0 && skipped.length === tests.length) return null;
    return skipped.reduceRight((result, { name, calleeEnd }) => {
      const note = reasons.get(name)?.replaceAll('*/', '* /');
      return `${result.slice(0, calleeEnd)}.skip /* ${note} */${result.slice(calleeEnd)}`;
    }, text);
  });
}
