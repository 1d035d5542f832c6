import type { Files } from '../../core/snapshot.js';
import type { Block } from './blocks.js';
import { definitionsOf } from './fragments.js';
import { isBlank, textOf } from './lines.js';
import {
  baseName,
  extensionOf,
  isMarkdown,
  isPlainTag,
  isSource,
  isSourceTag,
  mentionedNames,
  tagFits,
} from './names.js';

/** Which file a block is. `stated`: by a label, not by a sentence or a guess. No path: code of an unknown file. */
export interface Claim {
  block: Block;
  path: string | undefined;
  stated: boolean;
}

const command =
  /^(?:[$>] |>>> |(?:python3?|pip3?|node|npm|npx|pytest|cd|mkdir|git|sudo) (?![=(])|\.\/\w|Traceback |[├└])/;
const shownAsSample = /\b(?:outputs?|prints?|results?|usage|example|sample|run(?:ning)?|error|traceback|structure)\b/i;
const looksLikeCode =
  /^[ \t]*(?:import |from \S+ import |def |class |function |const |let |<!doctype|<html|print\(|console\.|\w+ = )/im;

/** Says which file each block is, leaving out those that are no file: commands, output, diagrams. */
export function attribute(blocks: Block[], expected: string[], existing: Files): Claim[] {
  const known = new Set([...expected, ...existing.keys()]);
  const claims = blocks.flatMap((block): Claim[] => {
    if (block.name && block.name !== 'FILENAME') {
      return holdsFile(block, block.name) ? [{ block, path: block.name, stated: true }] : [];
    }
    return isAside(block) ? [] : [{ block, path: nameInSentence(block, known), stated: false }];
  });
  const named = new Set(claims.map((claim) => claim.path));
  const unclaimed = expected.filter((path) => !named.has(path));
  let owners: Map<string, string[]> | undefined;
  let edited: string | undefined;
  for (const claim of claims) {
    const { block } = claim;
    if (block.isEdit) {
      claim.path ??= edited ?? only(filesWithSearchText(block, existing)) ?? only(expected);
      edited = claim.path;
    } else if (!claim.path) {
      owners ??= ownersOfDefinitions(existing);
      const fitting = (paths: string[]): string[] => paths.filter((path) => canBe(block, path));
      const starts = /^if __name__ ?==/m.test(textOf(block.body));
      claim.path =
        only(fitting(byDefinitions(block, owners))) ??
        only(fitting(expected)) ??
        only(fitting(unclaimed).filter((path) => !existing.has(path))) ??
        (starts ? only(fitting(unclaimed).filter((path) => baseName(path) === 'main.py')) : undefined);
    }
  }
  return claims.filter(({ path, block }) => path || block.isEdit || isSourceTag(block.tag) || isCode(block));
}

function only(paths: string[]): string | undefined {
  return paths.length === 1 ? paths[0] : undefined;
}

function isCode(block: Block): boolean {
  return looksLikeCode.test(textOf(block.body));
}

function showsCommands(block: Block): boolean {
  return command.test(block.body.find((line) => !isBlank(line) && !line.text.startsWith('#'))?.text ?? '');
}

/** A label can be followed by the command that runs the file, or by its output. */
function holdsFile(block: Block, path: string): boolean {
  if (block.isEdit || block.tag === 'diff') return true;
  if (['console', 'output', 'terminal'].includes(block.tag)) return !isSource(path) && !showsCommands(block);
  const shell = ['bash', 'sh', 'shell', 'zsh', 'cmd', 'powershell'].includes(block.tag);
  if (isSource(path)) return isCode(block) ? !showsCommands(block) : !shell && !isAside(block, true);
  return !(
    showsCommands(block) &&
    (shell ? ['txt', 'md'] : ['txt']).includes(extensionOf(path)) &&
    /^pip|^\$/.test(block.body[0]?.text ?? '')
  );
}

function isAside(block: Block, labelled = false): boolean {
  if (block.isEdit || block.tag === 'markdown' || block.tag === 'md') return false;
  if (!isPlainTag(block.tag)) return isSourceTag(block.tag) && showsCommands(block);
  if (block.body[0]?.text.startsWith('# ') && !labelled) return false;
  const intro = (block.lead.at(-1) ?? '').replace(block.name ?? '', '');
  return showsCommands(block) || (shownAsSample.test(intro) && !isCode(block));
}

function canBe(block: Block, path: string): boolean {
  if (block.name === 'FILENAME') return tagFits(block.tag, path) || !isSource(path);
  if (!tagFits(block.tag, path)) return false;
  if (!isPlainTag(block.tag)) return true;
  if (isMarkdown(path)) return block.body[0]?.text.startsWith('#') ?? false;
  return !isSource(path) || isCode(block) || (block.tag === '' && /[({=]/.test(textOf(block.body)));
}

/** The file of a sentence such as "Here is the corrected `main.py`:". */
function nameInSentence(block: Block, known: Set<string>): string | undefined {
  const sentence = (block.lead.at(-1) ?? '').split(/(?<=[.!?]) +(?=[A-Z])/).at(-1) ?? '';
  const names = mentionedNames(sentence).filter((name) => name !== 'FILENAME' && (block.isEdit || canBe(block, name)));
  const presents = /^#|\b(?:create|save|add|put|here(?:'s| is)|file|named|called|updated?|finally|next|now)\b/i.test(
    sentence,
  );
  const sample = /\b(?:example|sample|suppose|given|assum\w+)\b/i.test(sentence);
  return only(
    names.filter(
      (name) =>
        known.has(name) ||
        (presents && !sample && (isSource(name) || !/\b(?:reads?|writes?|uses?|stores?)\b/.test(sentence))),
    ),
  );
}

function ownersOfDefinitions(existing: Files): Map<string, string[]> {
  const owners = new Map<string, string[]>();
  for (const [path, text] of existing) {
    for (const name of isSource(path) ? definitionsOf(text) : []) {
      const paths = owners.get(name) ?? [];
      paths.push(path);
      owners.set(name, paths);
    }
  }
  return owners;
}

/** The existing files that alone define at least half of what the block defines. */
function byDefinitions(block: Block, owners: Map<string, string[]>): string[] {
  const names = definitionsOf(textOf(block.body));
  const votes = new Map<string, number>();
  for (const name of names) {
    const owner = only(owners.get(name) ?? []);
    if (owner) votes.set(owner, (votes.get(owner) ?? 0) + 1);
  }
  return [...votes].filter(([, count]) => count * 2 >= names.size).map(([path]) => path);
}

function filesWithSearchText(block: Block, existing: Files): string[] {
  const first = block.body.filter((line) => !isBlank(line))[1]?.text.trim();
  return first ? [...existing].filter(([, text]) => text.includes(first)).map(([path]) => path) : [];
}
