import { SurefootError } from '../core/error.js';
import type { Box } from '../sandbox/sandbox.js';
import { brief } from './problems.js';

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
