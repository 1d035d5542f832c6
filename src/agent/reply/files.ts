import type { Reply } from '../../core/model.js';
import type { Files } from '../../core/snapshot.js';
import { checkPath } from '../../project/paths.js';
import { attribute, type Claim } from './attribution.js';
import { readBlocks } from './blocks.js';
import { bareDocument } from './document.js';
import { definitionsOf } from './fragments.js';
import { textOf } from './lines.js';
import { baseName, isMarkdown } from './names.js';
import { visibleLines } from './thinking.js';
import { type Outcome, type ReadFile, settle } from './versions.js';

export type { ReadFile } from './versions.js';

interface FileContext {
  existing: Files;
  /** The files that were asked for: the entry, the planned files, or the one document. */
  expected: string[];
  parses(path: string, text: string): Promise<boolean>;
}

export interface FilesRead {
  files: ReadFile[];
  /** A sentence for the model about each thing that was refused. */
  problems: string[];
  /** A file that is needed was lost because the reply was cut short. */
  cutOff: boolean;
}

export const limits = { files: 100, fileBytes: 1_000_000, blocks: 1000, replyChars: 4_000_000 };

/** Reads the files out of a reply. It never gives half a file, and never lets a snippet replace a file. */
export async function readFiles(reply: Pick<Reply, 'text' | 'finish'>, context: FileContext): Promise<FilesRead> {
  const { existing, expected } = context;
  if (reply.text.length > limits.replyChars) return refused(`The reply is over ${limits.replyChars} characters long.`);
  const lines = visibleLines(reply.text);
  const { blocks } = readBlocks(lines, expected);
  if (blocks.length > limits.blocks) return refused(`The reply has more than ${limits.blocks} code blocks.`);
  const wanted = expected.length === 1 ? expected.find(isMarkdown) : undefined;
  const document = wanted && reply.finish !== 'refused' ? bareDocument(lines, blocks, wanted) : undefined;
  const claims = attribute(document ? [document] : blocks, expected, existing);
  const { byPath, problems } = groupByPath(claims, context);
  if (byPath.size > limits.files) return refused(`The reply has ${byPath.size} files; the limit is ${limits.files}.`);

  const cut = reply.finish === 'length' || reply.finish === 'early';
  const definers = definersOf(byPath);
  const outcomes = new Map<string, Outcome>();
  for (const [path, versions] of byPath) {
    const elsewhere = (name: string): boolean => (definers.get(name) ?? []).some((other) => other !== path);
    const setting = { path, old: existing.get(path), reply, parses: context.parses, elsewhere };
    outcomes.set(path, withinLimit(await settle(versions, setting)));
  }
  const files = [...outcomes.values()].flatMap((outcome) => (outcome.kind === 'file' ? [outcome.file] : []));
  const given = new Set(files.map((file) => file.path));
  const complete = files.length > 0 && expected.every((path) => given.has(path));
  let cutOff = false;
  for (const [path, outcome] of outcomes) {
    if (outcome.kind === 'file' || (outcome.kind === 'aside' && files.length > 0 && (existing.has(path) || complete)))
      continue;
    const spare =
      complete && expected.length > 0 && !existing.has(path) && !files.some((file) => uses(file.text, path));
    if (outcome.kind === 'cut' && spare) continue;
    cutOff ||= outcome.kind === 'cut';
    problems.push(outcome.problem);
  }

  const missing = expected.filter((path) => !outcomes.has(path) && !existing.has(path));
  const nameless = claims.filter((claim) => !claim.path);
  const lostNameless = !complete && cut && nameless.some(({ block }) => block.ending === 'open');
  const empty = files.length === 0 && problems.length === 0;
  if (
    lostNameless ||
    nameless.some(({ block }) => block.isEdit) ||
    (nameless.length > 0 && (empty || missing.length > 0))
  ) {
    problems.push('A code block has no file name. Put the path on the line above its opening fence.');
  }
  if (empty || missing.length > 0) problems.push(sayMissing(missing.length > 0 ? missing : expected, cut));
  return { files, problems, cutOff: cutOff || lostNameless || (cut && (files.length === 0 || missing.length > 0)) };
}

function refused(problem: string): FilesRead {
  return { files: [], problems: [`${problem} Nothing was used.`], cutOff: false };
}

function groupByPath(claims: Claim[], context: FileContext): { byPath: Map<string, Claim[]>; problems: string[] } {
  const byPath = new Map<string, Claim[]>();
  const problems = new Set<string>();
  // The reply's own files count too: two of them may not clash with each other.
  const taken = new Map(context.existing);
  for (const claim of claims) {
    if (!claim.path) continue;
    const checked = byPath.has(claim.path) ? { path: claim.path } : checkPath(claim.path, taken.keys());
    if ('problem' in checked) {
      problems.add(checked.problem);
      continue;
    }
    taken.set(checked.path, '');
    byPath.set(checked.path, [...(byPath.get(checked.path) ?? []), claim]);
  }
  return { byPath, problems: [...problems] };
}

function definersOf(byPath: Map<string, Claim[]>): Map<string, string[]> {
  const definers = new Map<string, string[]>();
  for (const [path, claims] of byPath) {
    for (const name of definitionsOf(claims.map(({ block }) => textOf(block.body)).join('\n'))) {
      definers.set(name, [...(definers.get(name) ?? []), path]);
    }
  }
  return definers;
}

function withinLimit(outcome: Outcome): Outcome {
  if (outcome.kind !== 'file' || Buffer.byteLength(outcome.file.text) <= limits.fileBytes) return outcome;
  return {
    kind: 'refused',
    problem: `${outcome.file.path} is over the limit of ${limits.fileBytes} bytes for one file.`,
  };
}

/** Whether this code imports or links the file. */
function uses(code: string, path: string): boolean {
  const stem = baseName(path).split('.')[0] ?? '';
  return code
    .split('\n')
    .some(
      (line) =>
        /\b(?:import|from|require|src|href)\b/.test(line) && line.split(/[^\w-]+/).includes(stem) && stem !== '',
    );
}

function sayMissing(paths: string[], cut: boolean): string {
  const what = paths.length > 0 ? paths.join(', ') : 'any file';
  const cause = cut ? `The reply was cut off before it gave ${what}.` : `The reply does not give ${what}.`;
  return `${cause} Send each file whole: its path on one line, then its content in a fenced block.`;
}
