import type { Reply } from '../../core/model.js';
import type { Claim } from './attribution.js';
import type { Block } from './blocks.js';
import { applyEdits, type Edit, readEdits } from './edits.js';
import { isQuotation, resembles, whyFragment } from './fragments.js';
import { assemble, isBlank, type Span, textOf } from './lines.js';
import { baseName, isSource } from './names.js';

export interface ReadFile {
  path: string;
  text: string;
  /** It came from search-and-replace blocks. */
  edited: boolean;
  /** Where its text stands in the reply. Of an edited file, only the new lines do. */
  spans: Span[];
}

/** `aside`: a piece of an explanation, which matters only if the reply has nothing else. `cut`: the reply ended in it. */
export type Outcome = { kind: 'file'; file: ReadFile } | { kind: 'refused' | 'aside' | 'cut'; problem: string };

interface Setting {
  path: string;
  old: string | undefined;
  reply: Pick<Reply, 'text' | 'finish'>;
  parses(path: string, text: string): Promise<boolean>;
  /** Whether another file of the reply defines this name. */
  elsewhere(name: string): boolean;
}

/** Decides among all the blocks of one file: its last whole version, with the edits that follow it. */
export async function settle(claims: Claim[], setting: Setting): Promise<Outcome> {
  let whole: { file: ReadFile; stated: boolean } | undefined;
  let failure: Outcome | undefined;
  let editBlocks: Block[] = [];
  for (const claim of claims) {
    if (claim.block.isEdit) {
      editBlocks.push(claim.block);
      continue;
    }
    const outcome = await readWhole(claim, setting);
    if (outcome.kind !== 'file') {
      if (outcome.kind !== 'aside' || !failure) failure = outcome;
    } else if (
      (claim.stated || editBlocks.length === 0) &&
      (!whole || supersedes(outcome.file, claim, whole, setting))
    ) {
      whole = { file: outcome.file, stated: claim.stated };
      editBlocks = [];
    }
  }
  if (editBlocks.length > 0) return readEdited(editBlocks, whole?.file, setting);
  return whole ? { kind: 'file', file: whole.file } : (failure ?? cutShort(setting.path));
}

/** A later block may be a new version, or only an excerpt or an example of use. */
function supersedes(
  file: ReadFile,
  claim: Claim,
  earlier: { file: ReadFile; stated: boolean },
  setting: Setting,
): boolean {
  const before = earlier.file.text;
  if (claim.stated && !earlier.stated) return true;
  if (whyFragment(file.path, file.text, before, setting.elsewhere)) return false;
  return claim.stated || resembles(file.text, before) || (!earlier.stated && file.text.length >= before.length);
}

function cutShort(path: string): Outcome {
  return { kind: 'cut', problem: `The reply was cut off in the middle of ${path}. Send that file again, whole.` };
}

async function readWhole({ block, stated }: Claim, { path, old, reply, parses, elsewhere }: Setting): Promise<Outcome> {
  const refuse = (why: string, kind: 'refused' | 'aside' = 'refused'): Outcome => ({
    kind,
    problem: `The block for ${path} ${why}, so it was not used. Send the whole file.`,
  });
  const endsReply = block.ending === 'open' || block.ending === 'in-string';
  if (endsReply && reply.finish !== 'stop')
    return reply.finish === 'refused' ? refuse('is unfinished') : cutShort(path);
  if (block.tag === 'diff' && !/\.(?:diff|patch)$/.test(path)) return refuse('is a diff');
  const unclosed = block.ending === 'open' || block.ending === 'interrupted';
  const last = block.body.findLastIndex((line) => !isBlank(line));
  const body = unclosed && block.body[last]?.text.startsWith('<INFO>') ? block.body.slice(0, last) : block.body;
  const rows = body
    .slice(
      Math.max(
        0,
        body.findIndex((line) => !isBlank(line)),
      ),
    )
    .map((line) => ({ ...line, end: '\n' }));
  const { text, spans } = assemble(rows, reply.text);
  if (text === '' && (unclosed || !stated || (isSource(path) && baseName(path) !== '__init__.py'))) {
    return refuse('is empty', stated ? 'refused' : 'aside');
  }
  const why = old === undefined ? undefined : whyFragment(path, text, old, elsewhere);
  if (why) return refuse(why, isQuotation(text, old ?? '') ? 'aside' : 'refused');
  if (unclosed && !(await parses(path, text))) return refuse('has no closing fence and does not parse');
  return { kind: 'file', file: { path, text, edited: false, spans } };
}

function readEdited(blocks: Block[], whole: ReadFile | undefined, { path, old, reply }: Setting): Outcome {
  const edits = new Map<string, Edit>();
  for (const block of blocks) {
    const read = readEdits(block.body);
    if (block.ending === 'open' && reply.finish !== 'stop') return cutShort(path);
    if (!read) {
      const markers = '<<<<<<< SEARCH, ======= and >>>>>>> REPLACE';
      return {
        kind: 'refused',
        problem: `No edit to ${path} was applied: each needs the lines ${markers}, in that order.`,
      };
    }
    // An edit that is given twice is meant once.
    for (const edit of read) edits.set(JSON.stringify([textOf(edit.search), textOf(edit.replace)]), edit);
  }
  const result = applyEdits(path, whole?.text ?? old, [...edits.values()], reply.text);
  if (!('problem' in result)) return { kind: 'file', file: { path, edited: true, ...result } };
  // After a whole file, an edit that fits the old one only illustrates what was changed.
  const illustrates = whole && !('problem' in applyEdits(path, old, [...edits.values()], reply.text));
  return illustrates ? { kind: 'file', file: whole } : { kind: 'refused', problem: result.problem };
}
