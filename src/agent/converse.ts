import type { Dialogue, Turn } from './dialogue.js';
import { withoutLoop } from './reply/endings.js';
import { readQuestion, readSolution, visibleText } from './reply/markers.js';
import { speak, type Utterance } from './speak.js';
import { render } from './template.js';

/** What a step makes of a reply: its solution, why it cannot be used, or null if the talk should go on. */
export type Reading<T> = { solution: T } | { problem: string } | null;

export type Outcome<T> =
  { status: 'done'; solution: T; reply: Utterance } | { status: 'failed' | 'timed-out'; detail: string };

export interface Reader<T> {
  read(reply: Utterance): Promise<Reading<T>>;
  /** Given for a decision: reads the reflection that distils a talk in which nobody marked a solution. */
  reflect?(reply: Utterance): Promise<Reading<T>>;
}

/** One subtask's conversation, within its time limit. */
export async function converse<T>(dialogue: Dialogue, reader: Reader<T>): Promise<Outcome<T>> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), dialogue.timeoutMs);
  try {
    return await talk({ ...dialogue, signal: AbortSignal.any([dialogue.signal, deadline.signal]) }, reader);
  } catch (error) {
    if (!deadline.signal.aborted || dialogue.signal.aborted) throw error;
    return { status: 'timed-out', detail: `no solution within ${dialogue.timeoutMs / 1000} s` };
  } finally {
    clearTimeout(timer);
  }
}

async function talk<T>(opening: Dialogue, reader: Reader<T>): Promise<Outcome<T>> {
  let dialogue = opening;
  const { effects, phrases, memory } = dialogue;
  const turns: Turn[] = [];
  let rejected = 0;

  for (let round = 0; round < dialogue.rounds; round++) {
    const key = `${dialogue.key}/turn.${round}`;
    const reply = await speak(dialogue, 'assistant', `${key}/assistant`, turns);
    turns.push({ party: 'assistant', text: spoken(reply) });

    const asksBack = dialogue.clarify && readQuestion(reply.text) !== null;
    const reading = asksBack ? null : await reader.read(reply);
    if (reading && 'solution' in reading) return { status: 'done', solution: reading.solution, reply };
    if (reading) {
      await effects.emit({ type: 'reply.rejected', key: reply.key, problem: reading.problem });
      if (++rejected > dialogue.retries) return { status: 'failed', detail: reading.problem };
      if (reply.finish === 'length') dialogue = { ...dialogue, replyTokens: dialogue.replyTokens * 2 };
      turns.push({ party: 'instructor', text: render(phrases.retry, { ...memory.fixed, problem: reading.problem }) });
      continue;
    }

    if (!dialogue.instructor || round === dialogue.rounds - 1) break;
    const answer = await speak(dialogue, 'instructor', `${key}/instructor`, turns);
    turns.push({ party: 'instructor', text: spoken(answer) });
    // An instructor who marks the decision ends the talk as well.
    if (reader.reflect && !asksBack && readSolution(answer.text) !== null) {
      const settled = await reader.read(answer);
      if (settled && 'solution' in settled) return { status: 'done', solution: settled.solution, reply: answer };
    }
  }

  if (reader.reflect) {
    turns.push({ party: 'instructor', text: render(phrases.reflect, memory.fixed) });
    const reply = await speak(dialogue, 'assistant', `${dialogue.key}/reflection`, turns);
    const reading = await reader.reflect(reply);
    if (reading && 'solution' in reading) return { status: 'done', solution: reading.solution, reply };
  }
  return { status: 'failed', detail: `no solution in ${dialogue.rounds} rounds` };
}

/** What the other party hears: no private thinking, and no endless repetition. */
export function spoken(reply: Utterance): string {
  return visibleText(withoutLoop(reply.text)).trim();
}
