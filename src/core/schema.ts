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

const longestTimer = 2 ** 31 - 1;
const durationHelp = 'Give a duration with its unit, such as 90s or 10m, of at most 24 days.';

export const duration = z.string(durationHelp).refine((text) => {
  const ms = /[a-z]$/i.test(text) ? milliseconds(text) : 0;
  return ms > 0 && ms <= longestTimer;
}, durationHelp);

export function milliseconds(text: string): number {
  return parseDuration(text) ?? 0;
}
