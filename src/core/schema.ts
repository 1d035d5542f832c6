import parseDuration from 'parse-duration';
import { z } from 'zod';
import { didYouMean } from './nearest.js';

/** An object whose misspelt keys are refused, with the nearest valid one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => unknownName('setting', key, Object.keys(shape))).join(' ')
        : undefined,
  });
}

export function oneOf<const Name extends string>(what: string, names: readonly Name[]): z.ZodEnum<{ [N in Name]: N }> {
  return z.enum(names, { error: (issue) => unknownName(what, String(issue.input), names) });
}

export function unknownName(what: string, name: string, valid: readonly string[]): string {
  return `Unknown ${what} "${name}". ${didYouMean(name, valid)}`;
}

/** Timers hold 32 bits of milliseconds. */
export const longestMs = 24 * 24 * 3_600_000;
const durationHelp = 'Give a duration with its unit, such as 90s or 10m, of at most 24 days.';

export const duration = z.string(durationHelp).refine((text) => {
  const ms = milliseconds(text);
  return ms > 0 && ms <= longestMs;
}, durationHelp);

/** NaN if any of it is no duration. Piece by piece, because the parser skips what it does not understand. */
export function milliseconds(text: string): number {
  const pieces = text.length > 100 ? [] : text.trim().split(/(?<=[a-z])\s*(?=\d)/i);
  const piece = (part: string): number | null => (/^\d*\.?\d+ ?[a-z]+$/i.test(part) ? parseDuration(part) : null);
  return pieces.reduce((sum, part) => sum + (piece(part) ?? Number.NaN), 0);
}
