import { z } from 'zod';
import { SurefootError } from '../core/error.js';
import { hostPattern } from '../core/hosts.js';
import { didYouMean } from '../core/nearest.js';
import { longestMs, milliseconds } from '../core/schema.js';
import { providers } from '../models/open.js';

export const text = z.string('must be text').trim().min(1, 'is empty');

export function choice<const Value extends string>(...values: [Value, ...Value[]]): z.ZodEnum<{ [V in Value]: V }> {
  return z.enum(values, {
    error: ({ input }) => `must be ${values.join(' or ')}, not ${show(input)}\n${didYouMean(String(input), values)}`,
  });
}

/** Flags and variables give every value as text. */
export function numeric(expected: string, fits: (value: number) => boolean): z.ZodType<number, number | string> {
  const error = ({ input }: { input: unknown }): string => `must be ${expected}, not ${show(input)}`;
  const valid = (value: number | string): boolean => String(value).trim() !== '' && fits(Number(value));
  return z.union([z.number(), z.string()], { error }).refine(valid, { error }).transform(Number);
}

export const count = numeric('a whole number above 0', (value) => Number.isSafeInteger(value) && value > 0);
export const flag = z.union([z.boolean(), z.stringbool()], {
  error: ({ input }) => `must be true or false, not ${show(input)}`,
});

const model = text.superRefine((spec, context) => {
  const [provider = '', ...name] = spec.split(':');
  const forms = providers
    .map((known) => `${known}:NAME`)
    .join(', ')
    .replace(/,(?=[^,]*$)/, ' or');
  if (providers.some((known) => known === provider)) {
    if (name.join('').trim() === '') context.addIssue(`names no model after "${provider}"\nWrite ${forms}.`);
    return;
  }
  const guess = name.length > 0 ? `${didYouMean(provider, providers)} ` : '';
  context.addIssue(`has no known provider: ${show(spec)}\n${guess}Write ${forms}.`);
});

/** No message here repeats the address, which may hold a secret. */
export const baseUrl = text.superRefine((address, context) => {
  const url = URL.parse(address);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    context.addIssue('must be an http or https address\nFor example: http://localhost:8080/v1');
  } else if (url.username || url.password || url.search || url.hash) {
    context.addIssue(
      'must not hold credentials or a query, because settings are stored with the run\n' +
        "Put the key in the provider's variable, such as OPENAI_API_KEY.",
    );
  }
});

const duration = z
  .union([z.number(), z.string()], 'must be a duration such as 90s, 10m or 1h30m')
  .transform((value, context) => {
    if (typeof value === 'string' && value.trim() !== '' && Number.isFinite(Number(value))) {
      context.addIssue(`has no unit, so ${show(value)} is ambiguous\nWrite ${value}s, ${value}m or ${value}h.`);
      return z.NEVER;
    }
    const ms = typeof value === 'number' ? value : milliseconds(value);
    if (!(ms >= 1 && ms <= longestMs)) {
      context.addIssue(`must be a duration of up to 24 days, such as 90s, 10m or 1h30m, not ${show(value)}`);
    }
    return Math.round(ms);
  });

const names = z
  .union([text, z.array(text)], 'must be a name or a list of names')
  .transform((value) => [value].flat().flatMap((item) => item.split(/\s*,\s*/)));

const hosts = names.refine((all) => all.every((host) => hostPattern.test(host)), {
  error:
    'must name hosts\nWrite them like api.example.com, *.example.com or example.com:8443, with no https:// or path.',
});

const dollars = numeric('an amount of US dollars, 0 or more', (value) => Number.isFinite(value) && value >= 0);
const notAPrice =
  'must be the dollars for a million tokens in and out\nWrite it as 2.5,10, or with cached input as 2.5,10,0.25.';
const priceFields = z.strictObject({ input: dollars, output: dollars, cachedInput: dollars.optional() }, notAPrice);
const price = z.preprocess((value: z.input<typeof priceFields> | string) => {
  // Four parts would be two prices with decimal commas.
  const [, input, output, cachedInput] =
    /^\$?([\d.]+)\s*,\s*\$?([\d.]+)(?:\s*,\s*\$?([\d.]+))?$/.exec(String(value).trim()) ?? [];
  return output ? { input, output, ...(cachedInput && { cachedInput }) } : value;
}, priceFields);

const modelShape = {
  model,
  baseUrl,
  window: count,
  outputLimit: count.describe('the longest reply, in tokens'),
  editFormat: choice('whole', 'search-replace').describe('whole or search-replace: how the model changes a file'),
  strength: choice('weak', 'capable').describe('weak or capable; a chain may skip steps for a weak model'),
  tools: flag.describe('whether the model gets native tool calls'),
  images: flag.describe('whether the model is shown images'),
  reasoning: choice('off', 'low', 'medium', 'high'),
  price,
};
const notAMap = 'must be a map of "name: value" lines';
const role = z.strictObject(modelShape, notAMap).partial();
const specAsRole = (value: z.input<typeof role> | string): z.input<typeof role> =>
  typeof value === 'string' ? { model: value } : value;

const schema = z
  .strictObject(
    {
      ...modelShape,
      roles: z
        .record(z.string(), z.preprocess(specAsRole, role), notAMap)
        .describe('for each role, a model or a map of model settings'),
      chain: text,
      language: text,
      testCmd: text,
      sandbox: choice('auto', 'none'),
      allowHosts: hosts,
      install: flag,
      /** Without a sandbox, the roles may still run commands of their own. */
      unconfinedRun: flag,
      strict: flag,
      seed: numeric('a whole number, 0 or more', (value) => Number.isSafeInteger(value) && value >= 0),
      maxCost: dollars,
      maxTokens: count,
      maxTime: duration,
      challengeTime: duration,
      atCap: choice('stop', 'deliver'),
      skip: names,
      effort: choice('low', 'normal', 'high'),
      interactive: flag,
    },
    notAMap,
  )
  .partial();

/** Extensions declare their settings here. */
// biome-ignore lint/suspicious/noEmptyInterface: filled by declaration merging
export interface AddedSettings {}

interface SettingRule<Value> {
  schema: z.ZodType<Value>;
  /** It is made absolute. */
  isPath?: boolean;
  /** A working folder's file may give it without the user's trust. */
  isHarmless?: boolean;
}
export type SettingRules = { [Name in keyof AddedSettings]?: SettingRule<AddedSettings[Name]> };
type AddedInput = {
  [Name in keyof AddedSettings]:
    | AddedSettings[Name]
    | (AddedSettings[Name] extends string | undefined ? never : string);
};

export const addedSettings = new Map<string, SettingRule<unknown>>();
let whole: z.ZodObject = schema;

export function addSettings(rules: SettingRules): void {
  for (const [name, rule] of Object.entries<SettingRule<unknown>>(rules)) {
    addedSettings.set(name, rule);
    whole = whole.extend({ [name]: rule.schema.optional() });
  }
}

/** Every setting is optional. `maxTime` is a duration such as `10m`, or milliseconds. A role may be just a model's name. */
export type SettingsInput = z.input<typeof schema> & AddedInput;
/** What one source said, validated. */
export type Layer = z.output<typeof schema> & AddedSettings;
export type ModelLayer = z.output<typeof role>;

export const modelSettingNames = Object.keys(modelShape);
export const settingNames = (): string[] => Object.keys(whole.shape);
/** For the reference. A setting that has a flag is described there instead. */
export const settingDescription = (name: string): string | undefined => whole.shape[name].unwrap().description;

/** `describe` names a setting as its source spells it. A message's second line is its hint. */
export function parseLayer(input: unknown, describe: (name: string) => string): Layer {
  const parsed = whole.safeParse(input);
  if (parsed.success) return parsed.data as Layer;
  const [issue] = parsed.error.issues as [z.core.$ZodIssue];
  if (issue.code === 'unrecognized_keys') {
    const [name = ''] = issue.keys;
    const hint = didYouMean(name, issue.path.length === 0 ? settingNames() : Object.keys(modelShape));
    throw new SurefootError('usage', `${describe([...issue.path, name].join('.'))} is unknown.`, { hint });
  }
  const [problem, hint] = issue.message.split('\n');
  throw new SurefootError('usage', `${describe(issue.path.join('.'))} ${problem}.`, { hint });
}

function show(value: unknown): string {
  return typeof value === 'object' && value !== null ? 'a list or a map' : JSON.stringify(String(value).slice(0, 80));
}
