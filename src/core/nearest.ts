import { closest } from 'fastest-levenshtein';

/** The hint for a misspelt name. */
export function didYouMean(name: string, valid: readonly string[]): string {
  return valid.length === 0 ? '' : `Did you mean "${closest(name, valid)}"?`;
}
