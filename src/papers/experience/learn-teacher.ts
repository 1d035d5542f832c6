import { withoutLoop } from '../../agent/reply/endings.js';
import { visibleText } from '../../agent/reply/markers.js';
import { isError, SurefootError } from '../../core/error.js';
import type { RunUsage } from '../../core/result.js';
import { addCall, noUsage } from '../../core/usage.js';
import { openModel } from '../../models/open.js';
import { withRetries } from '../../models/retry.js';
import { allowance, requirePrices } from '../../run/effects/budget.js';
import type { Host } from '../../run/host.js';
import type { Settings } from '../../settings/settings.js';
import { type Change, instructionPrompt, readInstruction } from './instruction.js';
import { lazily } from './store.js';

/** The model that writes the shortcuts' instructions. */
export interface Teacher {
  usage: RunUsage;
  /** Null if the change is too large for the model, or the reply holds no instruction. */
  instruct(change: Change): Promise<{ instruction: string; model: string } | null>;
  close(): Promise<void>;
}

/** A capable model may think before it writes its few sentences. */
const replyTokens = { weak: 200, capable: 2000 };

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
