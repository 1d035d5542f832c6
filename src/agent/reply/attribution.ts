import type { Files } from '../../core/snapshot.js';
import { type Block, looksLikeCode } from './blocks.js';
import { isBlank, type Line, textOf, withoutMargins } from './lines.js';
import {
  isMarkdown,
  isPlainTag,
  isShellTag,
  isSource,
  labelName,
  mentionedNames,
  shellCommand,
  tagFits,
} from './names.js';

export interface Project {
  existing: Files;
  /** The files that were asked for: the entry, the planned files, or the one document. */
  expected: string[];
  /** The file whose fence was opened for the model, which names the reply's first block. */
  begun?: string;
  /** The existing files that this run wrote. Any other is the user's, and changes only by its exact name. */
  drafts?: ReadonlySet<string>;
}

/** Which file a block is, if that can be told. `stated`: it was named, not guessed. */
export interface Claim {
  block: Block;
  path: string | undefined;
  stated: boolean;
}

const illustrates =
  /\b(?:outputs?|prints?|results?|usage|use it|example|sample|run(?:ning)?|error|traceback|reports?|structure)\b/i;
/** The sentence before a block, without the paths in it, whose own words say nothing. */
const introOf = ({ lead }: Block): string => (lead.at(-1) ?? '').replace(/\S*\w[./]\w\S*/g, '');
const instructs = /\b(?:add|append|insert|replace|put|save|create|change|update)\b/i;

/** Says which file each block is, leaving out those that are no file: commands, output, diagrams. */
export function placeBlocks(blocks: Block[], project: Project): Claim[] {
  const named = new Set(blocks.map(({ name }) => name));
  return blocks.flatMap((block, index): Claim[] => {
    if (/^<INFO>.*$/.test(textOf(block.body))) return [];
    const opens = blocks.slice(0, index).every((before) => before.ending === 'interrupted') && block.lead.length === 0;
    const name = block.name ?? (opens ? project.begun : undefined);
    if (name && holdsFile(block, name)) return [{ block, path: name, stated: true }];
    if (name)
      return block.name && blocks.every((other) => other === block || other.name !== name)
        ? [{ block, path: undefined, stated: true }]
        : [];
    return isAside(block) ? [] : [{ block, path: guess(block, named, project), stated: false }];
  });
}

/** A name is guessed only where nothing of the user's can be lost: for a new file, or the next version of a draft. */
function guess(block: Block, named: Set<string | undefined>, project: Project): string | undefined {
  const { existing, expected, drafts } = project;
  const only = (paths: string[]): string | undefined => (paths.length === 1 ? paths[0] : undefined);
  const fits = (path: string): boolean => block.isEdit || canBe(block, path);
  const sentence = (block.lead.at(-1) ?? '').split(/(?<=[.!?]) +(?=[A-Z])/).at(-1) ?? '';
  const mentioned = mentionedNames(sentence).filter(fits);
  const presents = /^#|`|\b(?:create|save|here|file|named|called|finally|next|now)\b/i.test(sentence);
  const isData = (name: string): boolean =>
    !isSource(name) && /\b(?:example|sample|given|reads?|writes?|uses?|stores?)\b/i.test(sentence);
  const path =
    only(mentioned.filter((name) => existing.has(name) || expected.includes(name) || (presents && !isData(name)))) ??
    only(expected.filter(fits)) ??
    only(expected.filter((each) => fits(each) && !named.has(each) && !existing.has(each)));
  if (!path || (named.has(path) && !block.isEdit)) return undefined;
  const old = existing.get(path);
  if (old === undefined) return path;
  if (!drafts?.has(path)) return undefined;
  const isProgram = only(expected) === path && isSource(path) && only([...existing.keys()].filter(fits)) === path;
  return block.isEdit || isProgram || shareOf(old, textOf(block.body)) >= 0.5 ? path : undefined;
}

/** How many of the lines of `text` also stand in `other`, from 0 to 1. */
export function shareOf(text: string, other: string): number {
  const linesOf = (whole: string): string[] =>
    whole
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  const [lines, others] = [linesOf(text), new Set(linesOf(other))];
  return lines.filter((line) => others.has(line)).length / Math.max(1, lines.length);
}

function showsCommands({ body }: Block): boolean {
  return shellCommand.test(body.find((line) => !isBlank(line) && !line.text.startsWith('#'))?.text ?? '');
}

/** A label can be followed by the command that runs the file, or by its output. */
function holdsFile(block: Block, path: string): boolean {
  const { tag, body } = block;
  if (block.isEdit || tag === 'diff') return true;
  const first = body[0]?.text ?? '';
  if (!isSource(path)) {
    const runsIt = showsCommands(block) && body.length <= 3 && first.includes(path) && !first.startsWith('#');
    const installs = /^(?:pip3? |\$ )/.test(first) && (/requirements[^/]*$/.test(path) || isShellTag(tag));
    return !runsIt && !installs;
  }
  if (showsCommands(block)) return false;
  const isOutput = isPlainTag(tag) && illustrates.test(introOf(block));
  return looksLikeCode(body) || !(isShellTag(tag) || isOutput);
}

function isAside(block: Block): boolean {
  const { tag, body, lead } = block;
  const intro = lead.at(-1) ?? '';
  if (block.isEdit || body[0]?.text.startsWith('#!')) return false;
  if (showsCommands(block))
    return tag !== 'markdown' && tag !== 'md' && !(isPlainTag(tag) && body[0]?.text.startsWith('# '));
  if (instructs.test(intro) && mentionedNames(intro).length > 0) return false;
  // A lone word above a block may be the name of a file.
  if (isShellTag(tag)) return !/^\W*[a-z][\w-]*\W*$/.test(intro) && !/^(?:\S+ ){0,2}\S+\.(?:ba)?sh$/.test(intro);
  return isPlainTag(tag) && illustrates.test(introOf(block)) && !looksLikeCode(body);
}

/** Whether a block that became no file only shows something: how to use the program, or lines of one of `texts`. */
export function isIllustration(block: Block, texts: string[]): boolean {
  const { tag, body } = block;
  if (block.isEdit) return false;
  const intro = introOf(block);
  const shown =
    tag === 'diff' ? body.flatMap(({ text }) => /^\+(?!\+\+)(.*)/.exec(text)?.[1] ?? []).join('\n') : textOf(body);
  if (body.every(isBlank) || texts.some((text) => shareOf(shown, text) === 1)) return true;
  return illustrates.test(intro) && !instructs.test(intro);
}

function canBe(block: Block, path: string): boolean {
  if (!tagFits(block.tag, path)) return false;
  if (!isPlainTag(block.tag)) return true;
  if (isMarkdown(path)) return block.body[0]?.text.startsWith('#') ?? false;
  return !isSource(path) || looksLikeCode(block.body) || (block.tag === '' && /[({=]/.test(textOf(block.body)));
}

/** A reply that is simply the new document that was asked for, with no fence around it, as a block. */
export function bareDocument(lines: Line[], blocks: Block[], { existing, expected }: Project): Block | undefined {
  const [path = '', other] = expected;
  if (other || !isMarkdown(path) || existing.has(path)) return undefined;
  const heading = /^#{1,6} /;
  const [first] = blocks;
  const wrapped = first && !first.lead.some((line) => heading.test(line)) && (first.name || canBe(first, path));
  if (wrapped || blocks.some(({ name, tag, isEdit }) => isEdit || (name === path && !isShellTag(tag))))
    return undefined;
  const preamble = /^(?:sure|certainly|of course|okay|here(?:'s| is)|below is)\b/i;
  const from = lines.findIndex((line) => !isBlank(line) && !preamble.test(line.text) && labelName(line.text) !== path);
  const body = withoutMargins(lines.slice(Math.max(from, 0)));
  const structured = body.some((line) => heading.test(line.text)) || body.filter((line) => !isBlank(line)).length >= 3;
  if (!structured || body[0]?.text.startsWith('```')) return undefined;
  return { tag: 'markdown', name: path, lead: [], body, ending: 'open', isEdit: false };
}
