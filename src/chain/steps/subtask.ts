import type { Dialogue, Memory, Role, Toolbox } from '../../agent/dialogue.js';
import type { Editor } from '../../agent/editor.js';
import { variablesOf } from '../../agent/template.js';
import type { Desk } from '../../agent/tools/tool.js';
import { milliseconds } from '../../core/schema.js';
import type { Files } from '../../core/snapshot.js';
import type { Context } from '../context.js';
import type { DialogueFields } from '../fields.js';
import { recall } from '../memory.js';
import { allTools, chainExtensions } from '../registry.js';
import { editorOn } from '../rules.js';
import type { State } from '../state.js';

const proseTokens = 600;
const usualTurns = 60;

const readOnly = (path: string): string => `${path} is not yours to change.`;

/** The dialogue that a step describes, in the present state. */
export async function subtask(
  step: DialogueFields,
  protocol: Dialogue['protocol'],
  state: State,
  context: Context,
  editor = editorOn({ ...state.working.snapshot, ...state.suite.files }, { locked: readOnly }, context),
): Promise<Dialogue> {
  const memory = await recall(step, state, context);
  const toolbox = await toolboxOf(step, memory, editor, state, context);
  return {
    key: context.key,
    effects: context.effects,
    signal: context.signal,
    phrases: context.team.phrases,
    instructor: step.instructor ? roleOf(step.instructor, context) : null,
    assistant: roleOf(step.assistant, context),
    prompt: step.prompt,
    protocol,
    memory,
    toolbox,
    images: context.task.attachments?.flatMap(({ kind, hash }) =>
      kind === 'text' || kind === 'binary' ? [] : { mediaType: kind, hash },
    ),
    rounds: step.rounds,
    retries: step.retries,
    timeoutMs: milliseconds(step.timeout),
    // A role that has tools can find out for itself.
    clarify: step.clarify && !toolbox,
    temperature: step.temperature ?? context.temperature,
    replyTokens: proseTokens,
    example: chainExtensions.find(({ example }) => example)?.example,
  };
}

async function toolboxOf(
  step: DialogueFields,
  memory: Memory,
  editor: Editor,
  state: State,
  context: Context,
): Promise<Toolbox | undefined> {
  const { task, effects, signal } = context;
  if (!step.tools?.length || !effects.profile(step.assistant).tools) return undefined;
  const { target } = state;
  const files = await editor.files();
  const desk: Desk = {
    ...{ task, target, effects, editor, answers: [] },
    seen: seenIn(memory, step, files, state),
    shell: effects.openShell(signal),
  };
  const tools = allTools().filter(
    ({ name, available }) => step.tools?.includes(name) && available?.(desk, files) !== false,
  );
  return { tools, desk, mostTurns: step.turns ?? usualTurns, tried: new Set() };
}

/** The files whose whole text the step's prompt holds. */
function seenIn({ files, guides = [] }: Memory, step: DialogueFields, all: Files, { suite }: State): Set<string> {
  const used = variablesOf(step.prompt);
  const whole = used.has('code') ? [...files.keys()].filter((path) => all.get(path) === files.get(path)) : [];
  return new Set([...guides, ...whole, ...(used.has('tests') ? Object.keys(suite.files) : [])]);
}

export function roleOf(id: string, { team }: Context): Role {
  return { id, title: id, prompt: '', ...team.roles[id] };
}
