import type { Dialogue, Role } from '../../agent/dialogue.js';
import { milliseconds } from '../../core/schema.js';
import type { Context } from '../context.js';
import type { DialogueFields } from '../fields.js';
import { recall } from '../memory.js';
import { chainExtensions } from '../registry.js';
import type { State } from '../state.js';

const proseTokens = 600;

/** The dialogue that a step describes, in the present state. */
export async function subtask(
  step: DialogueFields,
  protocol: Dialogue['protocol'],
  state: State,
  context: Context,
): Promise<Dialogue> {
  return {
    key: context.key,
    effects: context.effects,
    signal: context.signal,
    phrases: context.team.phrases,
    instructor: step.instructor ? roleOf(step.instructor, context) : null,
    assistant: roleOf(step.assistant, context),
    prompt: step.prompt,
    protocol,
    memory: await recall(step, state, context),
    rounds: step.rounds,
    retries: step.retries,
    timeoutMs: milliseconds(step.timeout),
    clarify: step.clarify,
    temperature: step.temperature ?? context.temperature,
    replyTokens: proseTokens,
    example: chainExtensions.find(({ example }) => example)?.example,
  };
}

export function roleOf(id: string, { team }: Context): Role {
  return { id, title: id, prompt: '', ...team.roles[id] };
}
