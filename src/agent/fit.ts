import { SurefootError } from '../core/error.js';
import type { Message } from '../core/model.js';
import type { Dialogue, Party, Role, Turn } from './dialogue.js';
import { workedExample } from './experience.js';
import { type Draft, messagesFor } from './inception.js';
import { reductions } from './reductions.js';

/** Covers a prefill and what a server's chat template adds beyond our count. */
const margin = 48;
const leastReply = 128;

interface Fitted {
  messages: Message[];
  /** What the window leaves for the reply. */
  room: number;
  /** The files that the prompt does not show in full. */
  unseen: Set<string>;
}

/** Counts the prompt, and shortens it until it leaves room for the reply. The requirement is never shortened. */
export async function fit(dialogue: Dialogue, party: Party, role: Role, key: string, turns: Turn[]): Promise<Fitted> {
  const { effects, memory } = dialogue;
  const { window, outputLimit } = effects.profile(role.id);
  const budget = window - margin - Math.min(dialogue.replyTokens, outputLimit, Math.floor(window * 0.4));
  const draft: Draft = {
    notes: { ...memory.notes },
    reports: { ...memory.reports },
    views: new Map(),
    turns: [...turns],
    experience: await workedExample(dialogue, party, role, key),
  };
  const steps = reductions(dialogue, draft);
  const applied = new Set<string>();

  let messages = messagesFor(dialogue, party, draft);
  let promptTokens = await effects.count(role.id, messages);
  let exhausted = false;
  while (promptTokens > budget && !exhausted) {
    // Counting may be a request to a server, so shorten by characters first and count again only then.
    const targetChars = (charsOf(messages) * budget) / promptTokens;
    do {
      const step = await steps.next();
      if (step.done) exhausted = true;
      else applied.add(step.value);
      messages = messagesFor(dialogue, party, draft);
    } while (!exhausted && charsOf(messages) > targetChars);
    promptTokens = await effects.count(role.id, messages);
  }

  const room = window - margin - promptTokens;
  if (room < Math.min(leastReply, outputLimit)) {
    const message = `The shortest prompt for ${dialogue.key} takes ${promptTokens} tokens, and the model's window is ${window}.`;
    throw new SurefootError('overflow', message, { hint: 'Use a larger --window, or a model that has one.' });
  }
  if (applied.size > 0) {
    await effects.emit({ type: 'context.fitted', key, window, promptTokens, reductions: [...applied] });
  }
  return { messages, room, unseen: new Set(draft.views.keys()) };
}

function charsOf(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + message.content.length, 0);
}
