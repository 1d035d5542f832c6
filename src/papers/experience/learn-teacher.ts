import { withoutLoop } from '../../agent/reply/endings.js';
import { visibleText } from '../../agent/reply/markers.js';
import { isError, SurefootError } from '../../core/error.js';
import type { Message } from '../../core/model.js';
import { addCall, noUsage, type RunUsage } from '../../core/result.js';
import { openModel } from '../../models/open.js';
import { withRetries } from '../../models/retry.js';
import { allowance, requirePrices } from '../../run/effects/budget.js';
import type { Host } from '../../run/host.js';
import type { Settings } from '../../settings/settings.js';
import type { Lesson } from './entry.js';
import { lazily } from './store.js';

/** The model that writes the shortcuts' instructions. */
export interface Teacher {
  usage: RunUsage;
  /** Null if the change is too large for the model, or the reply holds no instruction. */
  instruct(change: Change): Promise<{ instruction: string; model: string } | null>;
  close(): Promise<void>;
}

/** A capable model may think before it writes its few sentences. */
const replyTokens = { weak: 200, capable: 25_000 };

export function createTeacher(settings: Settings, host: Host): Teacher {
  const { home, env, signal, onEvent: onProgress } = host;
  const opened = lazily(() => (host.openModel ?? openModel)(settings, { home, env, signal, onProgress }));
  const usage = noUsage();
  const began = Date.now();

  const instruct: Teacher['instruct'] = async (change) => {
    const model = await opened.get();
    requirePrices(settings, [model]);
    const { spec, window, outputLimit, strength } = model.profile;
    const messages = instructionPrompt(change);
    const promptTokens = await model.count(messages);
    if (promptTokens + replyTokens.weak > window) return null;
    const wanted = Math.min(replyTokens[strength], outputLimit, window - promptTokens);
    const spent = { usage, durationMs: Date.now() - began };
    const { maxTokens, exceeded } = allowance(settings, spent, model, promptTokens, wanted);
    const reply = await withRetries(
      () => model.complete({ messages, temperature: 0, maxTokens, seed: settings.seed }, { signal }),
      { signal, onRetry: (message) => onProgress?.({ type: 'notice', message }) },
    );
    Object.assign(usage, addCall(usage, reply.usage));
    if (reply.finish === 'length' && exceeded) throw exceeded;
    const instruction = readInstruction(visibleText(withoutLoop(reply.text)), reply.finish === 'length');
    return instruction && reply.finish !== 'refused' ? { instruction, model: spec } : null;
  };

  return {
    usage,
    close: opened.close,
    instruct: (change) =>
      instruct(change).catch((error: unknown) => {
        if (isError(error, 'overflow')) return null;
        if (!isError(error, 'budget')) throw error;
        throw new SurefootError('budget', error.message, {
          hint: 'What was learned is kept. Run learn again to go on.',
        });
      }),
  };
}

export interface Change extends Pick<Lesson, 'requirement' | 'before' | 'after'> {
  /** What the checks found along the way that the shortcut saves. */
  failures: string[];
}

/** Asks for the instruction that would have led straight from one node to the other. */
export function instructionPrompt({ requirement, before, after, failures }: Change): Message[] {
  const parts = [
    `A customer asked for this:\n${requirement}`,
    before && `The code at first:\n${before}`,
    failures.length > 0 && `Failed checks on the way:\n${failures.join('\n')}`,
    `The code that worked:\n${after}`,
    before
      ? 'Write the instruction that would lead a programmer straight from the first code to the code that worked. Say what was wrong and what to do instead.'
      : 'Write the instruction that would lead a programmer straight to the code that worked. Say what the program does and how to go about it.',
    'Use two to four plain sentences, and no code block.',
  ];
  return [
    { role: 'system', content: 'You lead a software team, and you note what its finished projects taught.' },
    { role: 'user', content: parts.filter(Boolean).join('\n\n') },
  ];
}

/** The prose of a reply, without code, and without the half sentence of one that was cut off. */
export function readInstruction(reply: string, cutOff: boolean): string {
  const prose = reply
    .split('```')
    .filter((_, at) => at % 2 === 0)
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
  return cutOff ? prose.slice(0, `${prose} `.lastIndexOf('. ') + 1) : prose;
}
