import { isError } from '../core/error.js';
import type { Reply } from '../core/model.js';
import type { Dialogue, Party, Turn } from './dialogue.js';
import { fit } from './fit.js';
import { isLooping } from './reply/endings.js';

const mostRefits = 3;

export interface Utterance extends Reply {
  key: string;
  /** The files that the speaker did not see in full. */
  unseen: Set<string>;
  /** The speaker has used its tools in this dialogue. */
  acted?: boolean;
  /** What it said when it called `finish`. */
  summary?: string;
}

/** One party's next message, from a prompt that fits its model's window. */
export async function speak(dialogue: Dialogue, party: Party, key: string, turns: Turn[]): Promise<Utterance> {
  const { effects, signal, temperature } = dialogue;
  const answering = party === 'assistant';
  const role = answering ? dialogue.assistant : (dialogue.instructor ?? dialogue.assistant);
  const enough = (text: string): boolean => isLooping(text) || (answering && dialogue.enough?.(text) === true);

  for (let refits = 0; ; refits++) {
    const { messages, tools, room, unseen } = await fit(dialogue, party, role, key, turns);
    const profile = effects.profile(role.id);
    // A weak model that writes far more than the job needs is rambling. A capable one may be thinking.
    const worthwhile = profile.strength === 'weak' ? dialogue.replyTokens : Number.POSITIVE_INFINITY;
    const maxTokens = Math.min(room, profile.outputLimit, worthwhile);
    const prefill = answering && profile.prefill ? dialogue.prefill : undefined;
    try {
      const reply = await effects.ask(
        key,
        role,
        { messages, temperature, maxTokens, prefill, tools },
        { signal, enough },
      );
      return { ...reply, key, unseen };
    } catch (error) {
      // The server's window is smaller than we thought, and the profile now says so.
      if (!isError(error, 'overflow') || refits === mostRefits) throw error;
    }
  }
}
