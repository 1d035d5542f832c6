import type { Halt } from '../core/tools.js';
import { act } from './act.js';
import { compact } from './compact.js';
import { type Dialogue, type Turn, toolsOf } from './dialogue.js';
import { withoutLoop } from './reply/endings.js';
import { readQuestion, readSolution, visibleText } from './reply/markers.js';
import { speak, type Utterance } from './speak.js';
import { render } from './template.js';

/** What a step makes of a reply: its solution, why it cannot be used, or null if the talk should go on. */
export type Reading<T> = { solution: T } | { problem: string } | null;

export type Outcome<T> = { status: 'done'; solution: T; reply: Utterance } | Unsolved;

interface Unsolved {
  status: 'failed' | 'timed-out';
  detail: string;
  /** The role needs a person, and nobody attends. */
  halted?: Halt;
  /** Its calls brought nothing new. */
  stuck?: boolean;
}

/** The conversation so far. */
interface Talk {
  turns: Turn[];
  /** How many replies the assistant has given, and how many of them were calls. */
  replies: number;
  acts: number;
}

const mostIdleTurns = 3;
/** However large the window, a longer history costs more in every turn than it is worth. */
const mostHistoryChars = 300_000;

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
    return await solve({ ...dialogue, signal: AbortSignal.any([dialogue.signal, deadline.signal]) }, reader);
  } catch (error) {
    if (!deadline.signal.aborted || dialogue.signal.aborted) throw error;
    return { status: 'timed-out', detail: `no solution within ${dialogue.timeoutMs / 1000} s` };
  } finally {
    clearTimeout(timer);
    await dialogue.toolbox?.desk.shell?.close();
  }
}

async function solve<T>(opening: Dialogue, reader: Reader<T>): Promise<Outcome<T>> {
  let dialogue = opening;
  const { effects, phrases, memory } = dialogue;
  const turns: Turn[] = [];
  const talk: Talk = { turns, replies: 0, acts: 0 };
  let rejected = 0;

  for (let round = 0; round < dialogue.rounds; round++) {
    const reply = await answer(dialogue, talk);
    if ('status' in reply) return reply;
    const key = `${dialogue.key}/turn.${talk.replies - 1}`;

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
    const response = await speak(dialogue, 'instructor', `${key}/instructor`, turns);
    turns.push({ party: 'instructor', text: spoken(response) });
    // An instructor who marks the decision ends the talk as well.
    if (reader.reflect && !asksBack && readSolution(response.text) !== null) {
      const settled = await reader.read(response);
      if (settled && 'solution' in settled) return { status: 'done', solution: settled.solution, reply: response };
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

/** The assistant's next word to its peer, after as many turns with its tools as that takes. */
async function answer(dialogue: Dialogue, talk: Talk): Promise<Utterance | Unsolved> {
  const { toolbox, effects, assistant } = dialogue;
  const { turns } = talk;
  for (let idle = 0; ; ) {
    const turn = `${dialogue.key}/turn.${talk.replies++}`;
    const reply = await speak(dialogue, 'assistant', `${turn}/assistant`, turns);
    const calls = (reply.parts ?? []).filter((part) => part.type === 'tool-call');
    turns.push({ party: 'assistant', text: spoken(reply), parts: toolbox && reply.parts });
    if (!toolbox || calls.length === 0) return { ...reply, acted: talk.acts > 0 };

    if (talk.acts++ === 0) for (const path of reply.unseen) toolbox.desk.seen.delete(path);
    const { results, question, summary, stuck } = await act(dialogue, toolbox, reply.key, turn, calls);
    const left = toolbox.mostTurns - talk.acts;
    turns.push({ party: 'instructor', text: left === 3 ? 'You have three turns left. Wind up.' : '', parts: results });
    if (question)
      return { status: 'failed', detail: `asks: ${question}`, halted: { role: assistant.title, text: question } };
    if (summary) return { ...reply, summary, acted: true };
    if (toolsOf(dialogue).length === 0) {
      const message = `The ${assistant.title}'s calls keep failing, so its model works in text from here on.`;
      await effects.emit({ type: 'notice', key: 'tools', message });
    }
    idle = stuck && toolsOf(dialogue).length > 0 ? idle + 1 : 0;
    if (idle === mostIdleTurns)
      return { status: 'failed', detail: `The ${assistant.title} was stuck on ${stuck}`, stuck: true };
    if (left <= 0)
      return { status: 'failed', detail: `The ${assistant.title} had not finished after ${talk.acts} turns.` };

    const { window } = effects.profile(assistant.id);
    if (!compact(turns, Math.min(window, mostHistoryChars))) continue;
    toolbox.desk.seen.clear();
    toolbox.tried.clear();
    await effects.emit({
      type: 'notice',
      key: turn,
      message: 'Earlier calls were shortened, to keep the prompt small.',
    });
  }
}

/** What the other party hears: no private thinking, and no endless repetition. */
export function spoken(reply: Utterance): string {
  return visibleText(withoutLoop(reply.text)).trim();
}
