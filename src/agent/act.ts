import { z } from 'zod';
import { hashValue } from '../core/hash.js';
import { type ImagePart, noteCalls, type ToolCall, type ToolResult, type ToolSpec } from '../core/model.js';
import { unknownName } from '../core/schema.js';
import { differing } from '../core/snapshot.js';
import type { StoredImage, ToolOutcome } from '../core/tools.js';
import { unseenGuidance } from './context/guidance.js';
import type { Dialogue, Toolbox } from './dialogue.js';
import { finish } from './tools/index.js';
import { failure, type Said, type Tool } from './tools/tool.js';

export interface Acted {
  results: ToolResult[];
  /** The summary, if the role has finished. */
  summary?: string;
  /** The question that nobody is there to answer. */
  question?: string;
  /** Set if no call brought anything new: what the role is stuck on. */
  stuck?: string;
}

const mostCalls = 40;

export function specsOf(tools: Tool[]): ToolSpec[] {
  return tools.map(({ name, description, input }) => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, {
      io: 'input',
      // An integer's natural bound costs tokens and says nothing.
      override: ({ jsonSchema }) => void (jsonSchema.maximum === Number.MAX_SAFE_INTEGER && delete jsonSchema.maximum),
    });
    return { name, description, parameters };
  });
}

export function imageParts({ effects, assistant }: Dialogue, images: StoredImage[]): Promise<ImagePart[]> {
  return Promise.all(
    (effects.profile(assistant.id).images ? images : []).map(async ({ mediaType, hash }) => ({
      ...{ type: 'image' as const, mediaType },
      data: Buffer.from(await effects.blobs.get(hash)).toString('base64'),
    })),
  );
}

/** Makes a reply's calls in order. Each is recorded with its outcome, from which a resumed run goes on. */
export async function act(
  dialogue: Dialogue,
  toolbox: Toolbox,
  reply: string,
  turn: string,
  calls: ToolCall[],
): Promise<Acted> {
  const { effects, assistant, signal } = dialogue;
  const { desk, tools, tried } = toolbox;
  const { editor, seen } = desk;
  const acted: Acted = { results: [] };
  let [fresh, usable, stuckOn] = [false, false, ''];

  for (const [index, call] of calls.entries()) {
    const key = `${turn}/call.${index}`;
    const read =
      index < mostCalls ? readCall(call, tools) : `A reply may hold ${mostCalls} calls. This one was not made.`;
    const subject = typeof read === 'string' ? '' : read.tool.subject(read.input).replace(/\s+/g, ' ').slice(0, 200);
    const before = editor.snapshot;
    const attempt = hashValue([call.name, call.arguments, before]);
    const perform = async (): Promise<Said> => {
      if (typeof read === 'string') return failure(read);
      if (read.tool === finish && acted.results.some(({ failed }) => failed))
        return failure('Not finished, since a call before this one failed.');
      const sees = effects.profile(assistant.id).images;
      const said = await read.tool.use(read.input, { ...desk, key, signal, call, reply, sees });
      const touched = [Object(read.input).path ?? '', ...differing(before, editor.snapshot)];
      const guidance = unseenGuidance(await effects.workspace.files({}), touched, seen);
      return { ...said, text: said.text + guidance.text, seen: [...(said.seen ?? []), ...guidance.paths] };
    };
    const outcome = await effects.use(
      { key, role: assistant.title, name: call.name, subject },
      attempt,
      signal,
      async (): Promise<ToolOutcome> => ({
        ...{ failed: false, images: [], ...(await perform()) },
        ...{ snapshot: editor.snapshot, refused: [...editor.refused] },
      }),
    );

    editor.snapshot = outcome.snapshot;
    editor.refused = new Map(outcome.refused);
    editor.origins.push(...(outcome.origins ?? []));
    // What a command did to a file, the model has not seen.
    if (!outcome.origins) for (const path of differing(before, outcome.snapshot)) seen.delete(path);
    for (const path of outcome.seen ?? []) seen.add(path);
    const content = [{ type: 'text' as const, text: outcome.text }, ...(await imageParts(dialogue, outcome.images))];
    acted.results.push({ type: 'tool-result', id: call.id, name: call.name, content, failed: outcome.failed });

    usable ||= typeof read !== 'string';
    if (outcome.answer) desk.answers.push(outcome.answer);

    // A command that fails may still show something new, unless it shows what was seen before.
    const lesson = outcome.failed ? hashValue([call.name, outcome.text, before]) : attempt;
    const informs = !outcome.failed || call.name === 'run' || call.name === 'browse';
    fresh ||= informs && !tried.has(attempt) && !tried.has(lesson);
    tried.add(attempt).add(lesson);
    stuckOn ||= `${call.name} ${subject}: ${outcome.failed ? outcome.text.slice(-300) : 'it had made that call already'}`;
    if (outcome.halts) return { ...acted, question: outcome.text };
    if (call.name === finish.name && !outcome.failed) acted.summary = outcome.text;
  }
  noteCalls(effects.profile(assistant.id), usable);
  return fresh ? acted : { ...acted, stuck: stuckOn };
}

function readCall({ name, arguments: json }: ToolCall, tools: Tool[]): { tool: Tool; input: never } | string {
  const tool = tools.find((one) => one.name === name);
  if (!tool)
    return unknownName(
      'tool',
      name,
      tools.map((one) => one.name),
    );
  let value: unknown;
  try {
    value = JSON.parse(json || '{}');
  } catch {
    return 'The arguments are not whole JSON. If the reply was cut off, send less at a time.';
  }
  // Some models give null for what they mean to leave out.
  const parsed = tool.input.safeParse(
    Object.fromEntries(Object.entries(Object(value)).filter(([, item]) => item !== null)),
  );
  return parsed.success ? { tool, input: parsed.data as never } : z.prettifyError(parsed.error);
}
