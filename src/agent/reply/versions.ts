import type { Reply } from '../../core/model.js';
import { type Claim, shareOf } from './attribution.js';
import type { Block } from './blocks.js';
import { applyEdits, editForm, readEdits } from './edits.js';
import { assemble, type Span, withoutMargins } from './lines.js';
import { baseName, isSource } from './names.js';

export interface ReadFile {
  path: string;
  text: string;
  /** It came from search-and-replace blocks. */
  edited: boolean;
  /** Where its text stands in the reply. Of an edited file, only the new lines do. */
  spans: Span[];
}

/** `cut`: the reply ended in it. */
export type Outcome = { file: ReadFile } | { problem: string; cut?: true };

interface Setting {
  path: string;
  old: string | undefined;
  reply: Pick<Reply, 'text' | 'finish'>;
  parses(path: string, text: string): Promise<boolean>;
}

export const patchLine =
  /^(?:@@ -\d.* @@|@@$|@@ .* @@$|\*\*\* (?:Begin Patch|Update File)|diff --git |<(?:file|write_to_file|replace_in_file)[ >]|\+\+\+ \S*\.\w)/;
const elision = /^\s*(?:#|\/\/|\/\*|<!--) ?\(?(?:\.\.\.|…|(?:the )?rest of )/im;

/**
 * Decides among all the blocks of one file: its last whole version, with the edits that follow it.
 * `unused` are the blocks that are neither that nor an earlier version of it.
 */
export async function settle(claims: Claim[], setting: Setting): Promise<Outcome & { unused: Block[] }> {
  let whole: { file: ReadFile; block: Block } | undefined;
  let failure: Outcome = cutShort(setting.path);
  let edits: Block[] = [];
  const unused: Block[] = [];
  for (const { block, stated } of claims) {
    if (block.isEdit) {
      edits.push(block);
      continue;
    }
    if (whole && /\b(?:continued|part \d)\b/i.test(block.lead.at(-1) ?? '')) {
      return { problem: `${setting.path} came in several parts, so it was not used. Send it in one block.`, unused };
    }
    const outcome = await readWhole(block, setting);
    if ('problem' in outcome) {
      failure = outcome;
      if (whole && !outcome.cut) unused.push(block);
      continue;
    }
    const [text, earlier = ''] = [outcome.file.text, whole?.file.text];
    const revises = stated || shareOf(earlier, text) >= 0.5;
    const isExcerpt =
      text.length < earlier.length * (revises ? 0.5 : 1) || (elision.test(text) && !elision.test(earlier));
    if (whole && isExcerpt) unused.push(block);
    else {
      if (whole && !revises) unused.push(whole.block);
      whole = { file: outcome.file, block };
      edits = [];
    }
  }
  if (edits.length > 0) return { ...readEdited(edits, whole?.file, setting), unused };
  return { ...(whole ? { file: whole.file } : failure), unused };
}

function cutShort(path: string): Outcome {
  return { cut: true, problem: `The reply was cut off in the middle of ${path}. Send that file again, whole.` };
}

async function readWhole(
  { tag, body, ending, name, lead }: Block,
  { path, old, reply, parses }: Setting,
): Promise<Outcome> {
  const refuse = (why: string, cure = ''): Outcome => ({
    problem: `The block for ${path} ${why}, so it was not used. Send the whole file${cure}.`,
  });
  if ((ending === 'open' || ending === 'in-string') && reply.finish !== 'stop') {
    return reply.finish === 'refused' ? refuse('is unfinished') : cutShort(path);
  }
  if (ending === 'unclear') return refuse('may end at either of two fences', ', fenced with four backticks');
  const lines = withoutMargins(body);
  const isPatch = tag === 'diff' || lines.slice(0, 4).some(({ text }) => patchLine.test(text));
  if (isPatch && !/\.(?:diff|patch)$/.test(path)) return refuse('is a diff');
  const unclosed = ending === 'open' || ending === 'interrupted';
  if (unclosed && /^\W*<INFO>/.test(lines.at(-1)?.text ?? '')) lines.pop();
  const { text, spans } = assemble(
    lines.map((line) => ({ ...line, end: '\n' })),
    reply.text,
  );
  if (text === '' && (unclosed || !name || (isSource(path) && baseName(path) !== '__init__.py')))
    return refuse('is empty');
  const adds = /\b(?:append|add (?:this|these|the following))\b/i.test(lead.at(-1) ?? '');
  if (adds && old && shareOf(old, text) < 0.5) return refuse('holds only what is to be added');
  if (unclosed && !(await parses(path, text))) return refuse('has no closing fence and does not parse');
  return { file: { path, text, edited: false, spans } };
}

function readEdited(blocks: Block[], whole: ReadFile | undefined, { path, old, reply }: Setting): Outcome {
  if (blocks.at(-1)?.ending === 'open' && reply.finish !== 'stop') return cutShort(path);
  const edits = readEdits(blocks.flatMap(({ body }) => body));
  if (!edits) return { problem: `No edit to ${path} was applied: each needs ${editForm}.` };
  const result = applyEdits(path, whole?.text ?? old, edits, reply.text);
  if (!('problem' in result)) return { file: { path, edited: !whole, ...result } };
  // After a whole file, an edit that fits the old one only illustrates what was changed.
  return whole && !('problem' in applyEdits(path, old, edits, reply.text)) ? { file: whole } : result;
}
