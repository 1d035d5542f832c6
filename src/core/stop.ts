import { messageOf, SurefootError } from './error.js';
import type { Stop } from './result.js';

/** What was thrown, as JSON. Anything but our own error is a crash. */
export function stopOf(error: unknown): Stop {
  if (error instanceof SurefootError) return { kind: error.kind, message: error.message, hint: error.hint };
  return { kind: 'crashed', message: messageOf(error) };
}
