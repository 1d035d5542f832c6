import type { Reply } from '../../core/model.js';
import { checkPath } from '../../project/paths.js';
import { bareDocument, type Claim, isIllustration, type Project, placeBlocks } from './attribution.js';
import { type Block, readBlocks } from './blocks.js';
import { type Deletions, deletionIn, readDeletions } from './deletions.js';
import { editForm, editMarker } from './edits.js';
import { isBlank, visibleLines } from './lines.js';
import { isApproval } from './markers.js';
import { baseName, mentionedNames } from './names.js';
import { patchLine, type ReadFile, settle } from './versions.js';

export type { ReadFile } from './versions.js';

interface FileContext extends Project {
  parses(path: string, text: string): Promise<boolean>;
}

export interface FilesRead extends Deletions {
  files: ReadFile[];
  /** A sentence for the model about each thing that was meant as a change and was not used. */
  problems: string[];
  /** A file that is needed was lost because the reply was cut short. */
  cutOff: boolean;
}

export const limits = { files: 100, fileBytes: 1_000_000, blocks: 1000, replyChars: 4_000_000 };

/**
 * Reads what a reply says to write and to delete. A file of the user's changes only by a block that names exactly its
 * path, and half a file is never given. Whether the new text loses anything is for the guard to judge.
 */
export async function readFiles(reply: Pick<Reply, 'text' | 'finish'>, context: FileContext): Promise<FilesRead> {
  const { existing, expected, parses } = context;
  if (reply.text.length > limits.replyChars) return refused(`The reply is over ${limits.replyChars} characters long.`);
  const lines = visibleLines(reply.text);
  const known = new Set([...expected, ...existing.keys()]);
  const { blocks, prose } = readBlocks(lines, { known, asked: expected.length === 1 ? expected[0] : undefined });
  if (blocks.length > limits.blocks) return refused(`The reply has more than ${limits.blocks} code blocks.`);
  const document = reply.finish === 'refused' ? undefined : bareDocument(lines, blocks, context);
  const orders = blocks.filter(
    ({ name, body }) => !name && body.every((line) => isBlank(line) || deletionIn(line.text)),
  );
  const claims = placeBlocks(document ? [document] : blocks.filter((block) => !orders.includes(block)), context);
  const { byPath, problems } = groupByPath(claims, context);
  if (byPath.size > limits.files) return refused(`The reply has ${byPath.size} files; the limit is ${limits.files}.`);

  const files: ReadFile[] = [];
  const unused = claims.flatMap(({ path, block }) => (path ? [] : [block]));
  let lost: { path: string; problem: string } | undefined;
  for (const [path, versions] of byPath) {
    const outcome = await settle(versions, { path, old: existing.get(path), reply, parses });
    unused.push(...outcome.unused);
    if ('problem' in outcome) {
      if (outcome.cut) lost = { path, problem: outcome.problem };
      else problems.push(outcome.problem);
    } else if (Buffer.byteLength(outcome.file.text) <= limits.fileBytes) files.push(outcome.file);
    else problems.push(`${path} is over the limit of ${limits.fileBytes} bytes for one file.`);
  }
  const complete = files.length > 0 && expected.every((path) => files.some((file) => file.path === path));
  // A model that has given all that was asked for may ramble on into a file that nothing needs.
  if (lost && complete && expected.length > 0 && !existing.has(lost.path) && !isUsed(lost.path, files))
    lost = undefined;
  if (lost) problems.push(lost.problem);

  const cut = reply.finish === 'length' || reply.finish === 'early';
  const said = document
    ? []
    : [...prose, ...orders.flatMap(({ body }) => body)].filter((line) => !cut || line !== lines.at(-1));
  const deleting = readDeletions(
    said.map(({ text }) => text),
    existing,
  );
  const deletions = deleting.deletions.filter((path) => !byPath.has(path));
  problems.push(...deleting.problems);
  for (const path of deleting.removals.keys()) {
    if (!byPath.has(path) && !deletions.includes(path)) {
      problems.push(
        `Nothing was deleted from ${path}. Send its new version in the same reply as the DELETE line. To delete the whole file, write only "DELETE ${path}".`,
      );
    }
  }

  const empty =
    files.length + deletions.length + problems.length === 0 && !(existing.size > 0 && isApproval(reply.text));
  const missing = expected.filter((path) => !byPath.has(path) && !existing.has(path));
  const texts = [...files.map(({ text }) => text), ...existing.values()];
  const isSpare = (block: Block): boolean =>
    (complete && cut && block.ending === 'open') || isIllustration(block, texts);
  const dropped = unused.filter((block) => empty || missing.length > 0 || !isSpare(block));
  problems.push(...new Set(dropped.map((block) => sayUnused(block, context))));
  if (said.some(({ text }) => patchLine.test(text) || editMarker(text))) problems.push(sayPatch);
  if (empty || missing.length > 0) problems.push(sayMissing(missing.length > 0 ? missing : expected, cut));
  const cutOff = cut && (files.length === 0 || missing.length > 0 || dropped.some(({ ending }) => ending === 'open'));
  return { files, deletions, removals: deleting.removals, problems, cutOff: cutOff || lost !== undefined };
}

function refused(problem: string): FilesRead {
  return { files: [], deletions: [], removals: new Map(), problems: [`${problem} Nothing was used.`], cutOff: false };
}

function groupByPath(claims: Claim[], { existing }: Project): { byPath: Map<string, Claim[]>; problems: string[] } {
  const byPath = new Map<string, Claim[]>();
  const problems = new Set<string>();
  for (const claim of claims) {
    if (!claim.path) continue;
    // The reply's own files count too: two of them may not clash with each other.
    const checked = byPath.has(claim.path)
      ? { path: claim.path }
      : checkPath(claim.path, [...existing.keys(), ...byPath.keys()]);
    if ('problem' in checked) problems.add(checked.problem);
    else byPath.set(checked.path, [...(byPath.get(checked.path) ?? []), claim]);
  }
  return { byPath, problems: [...problems] };
}

/** Whether one of the files imports or links this one. */
function isUsed(path: string, files: ReadFile[]): boolean {
  const [stem] = baseName(path).split('.');
  const lines = files.flatMap(({ text }) => text.match(/^.*\b(?:import|from|require|src|href)\b.*/gm) ?? []);
  return !!stem && lines.some((line) => line.split(/[^\w-]+/).includes(stem));
}

const sayPatch = `A diff or patch is not applied. Give the path on a line, then a fenced block with the whole file, or with ${editForm}.`;

function sayUnused({ name, tag, lead, body }: Block, { existing }: Project): string {
  if (tag === 'diff' || body.slice(0, 4).some(({ text }) => patchLine.test(text))) return sayPatch;
  if (name)
    return `A block under the name ${name} holds a command or only a part of that file, so it was not used. Send the file once, whole.`;
  const label = /^[#*`\s]*((?:[^\s`*]+ ){0,2}[^\s`*:]*[^\s`*:.?!])[*`]*$/.exec(lead.at(-1) ?? '')?.[1];
  if (label && label !== 'FILENAME' && !/^\p{Lu}\p{Ll}+(?: \p{L}+)*$/u.test(label)) {
    return `The block under "${label}" was not used. If that is its path, write it as "File: ${label}".`;
  }
  const meant = mentionedNames(lead.at(-1) ?? '').find((path) => existing.has(path));
  return meant
    ? `A block was not used for ${meant}, as a sentence does not name a file. Put the path alone on the line above the fence, and give the whole file or an edit.`
    : 'A code block has no file name. Put the path on the line above its opening fence.';
}

function sayMissing(paths: string[], cut: boolean): string {
  const what = paths.length > 0 ? paths.join(', ') : 'any file';
  const cause = cut ? `The reply was cut off before it gave ${what}.` : `The reply does not give ${what}.`;
  return `${cause} Send each file whole: its path on one line, then its content in a fenced block.`;
}
