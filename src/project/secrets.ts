import { getPatternsByCategory } from '@openredaction/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { hashBytes } from '../core/hash.js';
import { isDistinct, maskPasswords } from './passwords.js';
import { escaped } from './request.js';

/** What secretlint's rules report. They are called directly, since its engine is asynchronous and times every file. */
const reported: string[] = [];
const context = {
  createTranslator:
    () =>
    (_message: string, data: Record<string, string> = {}) =>
      void reported.push(...Object.values(data)),
  report() {},
};
const scanners = rules
  .filter(({ meta }) => !meta.id.endsWith('filter-comments') && meta.supportedContentTypes.includes('text'))
  .map((rule) => rule.create(context as never, {}));

/** OpenRedaction's rules, less those that take any hash or identifier in code for a secret, or scan far ahead. */
const unfitForCode = /^(?:GENERIC|OAUTH|HEROKU|AWS_SECRET|DOCKER|DATABASE|GCP|BEARER)|PRIVATE_KEY/;
const forms = getPatternsByCategory('credentials').filter(
  ({ type, severity }) => severity === 'high' && !unfitForCode.test(type),
);

/** Of an address only the password is masked, and of a key each line, so that the text around them can be edited. */
function partsOf(secret: string): string[] {
  if (secret.includes('PRIVATE KEY')) return secret.match(/[A-Za-z\d+/=]{40,}/g) ?? [];
  return /:\/\/[^/]*@/.test(secret) ? [] : [secret];
}

function secretsIn(text: string, path: string): string[] {
  for (const scanner of scanners) scanner.file?.({ content: text, filePath: path } as never);
  const formed = forms.flatMap(({ regex, validator }) =>
    [...text.matchAll(regex)].flatMap(({ 0: all, 1: secret = all }) =>
      validator?.(secret, text) === false ? [] : secret,
    ),
  );
  const keys = text.match(/PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,20000}/g) ?? [];
  return [...reported.splice(0), ...formed, ...keys].flatMap(partsOf).filter(Boolean);
}

export const standIns = /<secret-[0-9a-f]{6}>/g;

/**
 * Puts a stand-in for each credential. Lines keep their numbers. `found` collects what each stands for.
 * One that is new to it and stands in `madeUp` is left.
 */
export function maskSecrets(text: string, path = '', found = new Map<string, string>(), madeUp = ''): string {
  const mask = (secret: string): string => {
    const standIn = `<secret-${hashBytes(secret).slice(0, 6)}>`;
    if (!found.has(standIn) && madeUp.includes(secret)) return secret;
    found.set(standIn, secret);
    return standIn;
  };
  const known = secretsIn(text, path)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, secret) => (masked.includes(secret) ? masked.replaceAll(secret, mask(secret)) : masked), text);
  return maskPasswords(known, path, mask);
}

/** Masks these secrets whatever stands around them, as after a move to another file. */
export function maskerOf(found: ReadonlyMap<string, string>): (text: string) => string {
  const known = [...found].filter(([, secret]) => isDistinct(secret) || secret.length >= 16);
  if (known.length === 0) return (text) => text;
  const names = new Map(known.map(([standIn, secret]) => [secret, standIn]));
  const literals = [...names.keys()].sort((a, b) => b.length - a.length).map(escaped);
  const pattern = new RegExp(String.raw`(?<![a-zA-Z\d])(?:${literals.join('|')})(?![a-zA-Z\d])`, 'g');
  return (text) => text.replace(pattern, (secret) => names.get(secret) ?? secret);
}
