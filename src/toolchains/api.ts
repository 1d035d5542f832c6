import type { Box } from '../sandbox/sandbox.js';
import { javascriptApi } from './javascript/api.js';
import { pythonApi } from './python/api.js';

export interface ApiItem {
  name: string;
  /** What follows the name, such as `(year, month)` or ` = 3`. It may be empty. */
  signature: string;
  doc: string;
}

/** What the installed library says of one symbol. */
export interface ApiAnswer {
  /** The longest start of the symbol that exists, under its dotted name. */
  found: ApiItem;
  /** The next part of the symbol, which `found` does not have. */
  missing: string | null;
  /** The public members of `found`, where it is a module or a class, or lacks one. */
  members: ApiItem[];
}

/** How a language names library code, and how that code is read. Symbols are dotted, such as `os.path.join`. */
export interface Api {
  /** Each name that the code's imports bind, with the symbol that it stands for. */
  bindings(code: string): Map<string, string>;
  /** Symbols that an error message names outright. */
  blamed(failure: string): string[];
  isStandard(module: string): boolean;
  /** Modules that nearly every program imports, so that importing one says nothing. */
  everyday: string[];
  /** Symbols that are not installed get no answer. Libraries are loaded only inside the box. */
  read(box: Box, symbols: string[]): Promise<ApiAnswer[]>;
}

const apis = new Map([
  ['python', pythonApi],
  ['javascript', javascriptApi],
  ['typescript', javascriptApi],
]);

export function apiFor(language: string): Api | undefined {
  return apis.get(language);
}
