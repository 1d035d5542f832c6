import { SurefootError } from '../core/error.js';
import type { Box } from '../sandbox/sandbox.js';
import { brief } from './printed.js';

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

const answersFile = 'answers.jsonl';

/**
 * Runs `COMMAND ANSWERS SYMBOL...`. The script appends a JSON line for each symbol to a file, since a library may
 * print while it loads, and what was read before one hangs or crashes is still of use.
 */
export async function runApiScript<Answer>(box: Box, command: string[], symbols: string[]): Promise<Answer[]> {
  await box.write(answersFile, '');
  const exit = await box.run({ argv: [...command, answersFile, ...symbols], timeMs: 20_000 });
  const lines = new TextDecoder().decode((await box.read(answersFile)) ?? undefined).split('\n');
  if (lines.length === 1 && exit.code !== 0) {
    throw new SurefootError('setup', exit.limit ? `The ${exit.limit} limit was reached.` : brief(exit.stderr, 200));
  }
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
