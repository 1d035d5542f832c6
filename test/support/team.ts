import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import '../../src/papers/index.js';
import type { Recorded } from '../../src/core/events.js';
import {
  type Message,
  type Model,
  type ModelProfile,
  type ModelRequest,
  type Reply,
  textOf,
} from '../../src/core/model.js';
import { showRun } from '../../src/run/inspect.js';
import { build, resume } from '../../src/run/start/build.js';
import type { RunOptions } from '../../src/run/start/options.js';

export interface Call {
  /** The effect's key, such as `coding/program/sample.0/write/turn.0/assistant`. */
  key: string;
  /** Every message, joined. */
  prompt: string;
  request: ModelRequest;
}

/** `probability` gives every word that probability, or each word its own. `nearly` gives a word's runner-up. */
export type Answer =
  | string
  | {
      text: string;
      finish?: Reply['finish'];
      probability?: number | ((word: string) => number);
      nearly?: Record<string, string>;
      calls?: Called[];
    };
type Called = readonly [tool: string, input: object];
export type Line = Answer | ((call: Call, signal?: AbortSignal) => Answer | Promise<Answer>);

/** Keyed by a pattern that is searched for in the effect's key; the first that matches answers. A list is used up in order, and its last entry repeats. */
export type Script = Record<string, Line | Line[]>;

export const file = (path: string, text: string): string => `${path}\n\`\`\`\n${text.trimEnd()}\n\`\`\`\n`;

export const calls = (...made: Called[]) => ({ text: '', calls: made });

export const countTokens = (messages: Pick<Message, 'content'>[]): number =>
  messages.reduce((sum, message) => sum + Math.ceil(textOf(message).length / 3.5) + 4, 0);

/** A whole run in this process, with a scripted model and everything else real. */
export function team(script: Script, profile: Partial<ModelProfile> = {}, pricePerToken: number | null = 0) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-team-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const [home, out] = [join(cwd, 'home'), join(cwd, 'out')];
  const calls: Call[] = [];
  const used = new Map<string, number>();
  let key = '';
  // A change's Reviewer approves, unless the script says otherwise.
  const lines: Script = { ...script, '^reviewing/inspection/.*/review/': '<INFO> Finished' };
  // With no spec in the script, rules read the requirement, and the calls for one are not among `calls`.
  const hasSpec = Object.keys(script).some((pattern) => /\bspec\b/.test(pattern));

  const openModel: RunOptions['openModel'] = async (choice) => {
    const model: Model = {
      profile: {
        ...{ spec: choice.model ?? 'scripted', window: 32_000, outputLimit: 8000, editFormat: 'whole' },
        ...{
          strength: 'capable',
          prefill: false,
          logprobs: true,
          tools: false,
          images: false,
          ...profile,
          ...choice.profile,
        },
      } as ModelProfile,
      count: async (messages) => countTokens(messages),
      price: (prompt, completion) => (pricePerToken === null ? null : (prompt + completion) * pricePerToken),
      close: async () => {},
      async complete(request, { signal, onText } = {}) {
        const call = { key, request, prompt: request.messages.map(textOf).join('\n') };
        const unscripted = !hasSpec && key.includes('/spec/');
        if (!unscripted) calls.push(call);
        const pattern = unscripted ? '' : Object.keys(lines).find((candidate) => new RegExp(candidate).test(call.key));
        if (pattern === undefined) throw new Error(`The script has no line for ${call.key}.`);
        const answers = [lines[pattern] ?? 'No spec.'].flat();
        const line = answers[Math.min(used.get(pattern) ?? 0, answers.length - 1)]!;
        used.set(pattern, (used.get(pattern) ?? 0) + 1);
        const said = typeof line === 'function' ? await line(call, signal) : line;
        const answer = typeof said === 'string' ? { text: said } : said;
        const whole = (request.prefill ?? '') + answer.text;
        const text = whole.slice(0, Math.floor(request.maxTokens * 3.5));
        onText?.(text);
        const [promptTokens, completionTokens] = [countTokens(request.messages), Math.ceil(text.length / 3.5)];
        const costUsd = model.price(promptTokens, completionTokens);
        const { probability } = answer;
        const parts = answer.calls?.map(([name, input], at) => ({
          ...{ type: 'tool-call' as const, id: `call-${calls.length}-${at}`, name, arguments: JSON.stringify(input) },
        }));
        const measured =
          probability === undefined
            ? []
            : (parts ?? []).map((part) => [part.id, tokensOf(part.arguments, probability)]);
        return {
          text,
          ...(parts && { parts, callTokens: Object.fromEntries(measured) }),
          finish: text === whole ? (answer.finish ?? 'stop') : 'length',
          usage: { promptTokens, completionTokens, cachedTokens: 0, estimated: false, costUsd },
          tokens: answer.probability === undefined ? null : tokensOf(text, answer.probability, answer.nearly),
        };
      },
    };
    return model;
  };

  const options = (given: RunOptions = {}): RunOptions => ({
    ...{ cwd, home, env: { PATH: process.env.PATH }, openModel, ...given },
    onEvent(event) {
      if (event.type === 'ask.started') key = event.key;
      given.onEvent?.(event);
    },
  });
  return {
    cwd,
    home,
    out,
    calls,
    options,
    keys: () => calls.map((call) => call.key),
    read: (path: string) => readFileSync(join(out, path), 'utf8'),
    build: (requirement: string, given?: RunOptions) => build(requirement, options({ out, ...given })),
    resume: (run: string, given?: Parameters<typeof resume>[1]) => resume(run, options(given)),
    async events<Type extends Recorded['type']>(run: string, type: Type) {
      const { events } = await showRun(run, { home });
      return events.filter((event): event is Extract<Recorded, { type: Type }> => event.type === type);
    },
  };
}

function tokensOf(
  text: string,
  probability: number | ((word: string) => number),
  nearly: Record<string, string> = {},
): Reply['tokens'] {
  return [...text.matchAll(/\w+|\W/g)].map(({ 0: word, index }) => {
    const logprob = Math.log(typeof probability === 'number' ? probability : probability(word));
    const others = Object.hasOwn(nearly, word) ? [{ text: nearly[word]!, logprob: logprob - 0.5 }] : [];
    return { start: index, end: index + word.length, logprob, alternatives: [{ text: word, logprob }, ...others] };
  });
}
