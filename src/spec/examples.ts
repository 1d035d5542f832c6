import type { Case, CaseStep } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Target } from '../core/task.js';
import { type Block, sentencesOf, splitBlocks } from './blocks.js';
import { findClaims, findPairs } from './pairs.js';
import { callsOf, exercises, isFed, isRequest, programArguments, showsTyping } from './shell.js';
import { hasStoreCommands, readingCommand, type Traits, traitsOf } from './traits.js';
import {
  type Entry,
  expectsSomething,
  isTemplateCommand,
  promptOf,
  readEntries,
  type Script,
  toScript,
  unshownFile,
} from './transcript.js';

const maxExamples = 50;
const maxCandidates = 200;

const errorLine = /^(?:\S+: )?(?:error|usage|warning|fatal|invalid|cannot)\b/i;

/**
 * The requirement's own examples. A false one would fail a correct program, so whatever may depend on
 * something that is not shown is left out.
 */
export function findExamples(written: string, target: Target): Case[] {
  if (target.kind === 'page') return [];
  // Text from a web page has no-break spaces even as indentation and after a prompt. Elsewhere, one may be meant.
  const requirement = /^ *\$?\u00a0/m.test(written) ? written.replaceAll('\u00a0', ' ') : written;
  const blocks = splitBlocks(requirement);
  const paragraphs = blocks.flatMap((block) => (block.kind === 'text' ? [proseOf(block, target)] : []));
  const traits = traitsOf(paragraphs.join('\n\n'), target.entry);
  if (traits.varies) return [];
  traits.keepsState ||= target.kind === 'server' || hasStoreCommands(requirement, target.entry);

  const claims = paragraphs
    .flatMap((paragraph) => paragraph.split(/\n(?=\s*[-*] )/))
    .flatMap((paragraph) => sentencesOf(paragraph.replaceAll('\n', ' ')))
    .flatMap((sentence) => findClaims(sentence, target, traits));
  const sessions = findSessions(blocks, target, traits);
  const loose = [...findPairs(blocks, target, traits).map((pair) => [pair]), ...claims];
  const showsFeeding = sessions.some((entries) => entries.some((entry) => isFed(entry, target)));

  const found = new Map<string, Script>();
  let shown: Record<string, string> = {};
  for (const entries of [...sessions, ...loose].slice(0, maxCandidates)) {
    const isSession = sessions.includes(entries);
    const named = Object.entries(shown).filter(([path]) => isSession || entries[0]?.command.includes(path));
    const script = toScript(
      traits.keepsState ? entries : withoutUsageLines(entries, target),
      target,
      Object.fromEntries(named),
    );
    if (typeof script === 'string' || unshownFile(script, target)) continue;
    if (isSession) shown = script.files;
    else if (traits.keepsState && (target.kind !== 'server' || sessions.length + loose.length > 1)) continue;
    if (lacksInput(script, target, traits, isSession && showsFeeding)) continue;
    const steps = script.steps.map((step) => withoutStderr(step, traits));
    if (expectsSomething(steps)) found.set(hashValue([script.files, steps]), { files: script.files, steps });
  }
  return [...found.values()].slice(0, maxExamples).map((script, index) => ({
    id: `example:${index + 1}`,
    source: 'example',
    title: `Example ${index + 1}: ${titleOf(script, target)}`,
    ...script,
  }));
}

/** Whether the requirement seems to hold an example, so that finding none is worth a word. */
export function seemsToHaveExample(requirement: string): boolean {
  return /^[ \t]*\$\s+\S|\boutput(?:\*\*)?:/im.test(requirement);
}

export function titleOf({ steps }: Script, target: Target): string {
  const line = steps.find(({ command }) => exercises(command, target))?.command.split('\n')[0] ?? '';
  return line.length > 70 ? `${line.slice(0, 69)}…` : line;
}

/** The output depends on typing, files or earlier runs that the example does not give. */
function lacksInput({ files, steps }: Script, target: Target, traits: Traits, showsFeeding: boolean): boolean {
  const runs = steps.filter(({ command }) => exercises(command, target));
  const hasFiles = Object.keys(files).length > 0 || steps[0] !== runs[0];
  const calls = callsOf(runs[0]?.command ?? '');
  if (calls.some(isRequest)) {
    const posts = calls.some(({ words }) =>
      words.some((word) => /^(?:-d|-F|--data|--json|-?X?POST|-?X?PUT)/.test(word)),
    );
    return !posts && /\[\s*[{"]|"id"/.test(runs[0]?.stdout ?? '');
  }
  if (target.kind === 'window' || target.kind === 'server') return true;
  const args = calls.flatMap((call) => programArguments(call, target) ?? []);
  const unfed = runs.filter((step) => !isFed(step, target));
  const namesFile = ({ command }: CaseStep): boolean => Object.keys(files).some((path) => command.includes(path));
  if (unfed.some((step) => showsTyping(step, target))) return true;
  if (traits.readsStdin && !showsFeeding && !unfed.every(namesFile)) return true;
  if (hasFiles) return false;
  if (traits.keepsState) {
    const readsState = readingCommand.test(args[0] ?? '');
    return readsState && !/\b(?:no|not|nothing|none|0|empty|unknown)\b/i.test(runs[0]?.stdout ?? 'nothing');
  }
  return traits.readsFiles && !(traits.readsStdin && unfed.length === 0);
}

/** A terminal shows both streams. Where a line may be standard error, only the exit code is held against it. */
function withoutStderr(step: CaseStep, traits: Traits): CaseStep {
  const { stdout, ...rest } = step;
  if (stdout === undefined || step.command.includes('2>')) return step;
  const lines = stdout.trimEnd().split('\n');
  const looksLikeError = lines.some((line) => errorLine.test(line));
  const quoted = traits.onStderr
    .flatMap((sentence) => sentence.match(/`[^`]+`/g) ?? [])
    .map((code) => code.slice(1, -1).split(/\b[A-Z]+\b|</)[0] ?? '');
  const named = lines.some((line) => quoted.some((start) => start.length > 2 && line.startsWith(start)));
  const failing = looksLikeError || (step.exit ?? 0) !== 0;
  if (traits.onStderr.length > 0) return failing || named ? rest : step;
  // Nothing says which stream it is, so either will do.
  const eitherStream = failing && !traits.namesStdout && !/[\n#]/.test(step.command);
  return eitherStream ? { ...step, command: `${step.command} 2>&1` } : step;
}

/** A line such as `$ main.py FILE` above the real examples shows the form, and changes nothing for them. */
function withoutUsageLines(entries: Entry[], target: Target): Entry[] {
  const isUsage = ({ command, output }: Entry): boolean =>
    output.length === 0 &&
    isTemplateCommand(
      command,
      callsOf(command).flatMap((call) => programArguments(call, target) ?? []),
    );
  const first = entries.findIndex((entry) => !isUsage(entry));
  return entries.slice(Math.max(first, 0));
}

const maxBlocks = 500;
const showsAFault =
  /\b(?:currently|at the moment|right now|today it|instead of|crashes|wrongly|actual(?:ly)?)\b[^.]*:$/i;
const illustrates =
  /\b(?:something like|similar to|roughly|approximately|(?:might|could|may) (?:look|be|print))\b[^.]*$/i;

/** A paragraph up to its first prompt. */
export function proseOf({ lines }: Block, target: Target): string {
  const prompt = promptOf(lines, target);
  return lines.slice(0, prompt ? lines.findIndex((line) => prompt.test(line)) : undefined).join('\n');
}

/** The transcripts, with those that continue one another joined. */
export function findSessions(blocks: Block[], target: Target, traits: Traits): Entry[][] {
  const sessions: Entry[][] = [];
  let lead = '';
  let broken = false;
  for (const [index, block] of blocks.slice(0, maxBlocks).entries()) {
    if (block.kind === 'text') lead += ` ${proseOf(block, target)}`;
    const prompt = promptOf(block.lines, target);
    if (!prompt) continue;
    const entries = readEntries(block.lines, prompt);
    const last = entries.at(-1);
    if (last && block.kind === 'text' && endIsUnclear(last, blocks[index + 1], target)) {
      if (last.command.startsWith('cat ')) entries.pop();
      else last.output = [];
    }
    const previous = sessions.at(-1);
    const words = lead.trim().slice(-300);
    lead = '';
    if (
      showsAFault.test(words) ||
      illustrates.test(words) ||
      entries.some(({ output }) => output[0]?.startsWith('Traceback ('))
    )
      continue;
    const onlyFiles = previous?.every(({ command }) => command.startsWith('cat '));
    const goesOn = /\b(?:then|after(?:wards)?|next|now|later|continu\w+)\b/i.test(words) || words === '';
    const hasRun = previous && typeof toScript(previous, target) !== 'string';
    if (
      previous &&
      (onlyFiles || (entries.every(({ command }) => /^(?:cat \S+|echo \$\?)$/.test(command)) && goesOn))
    ) {
      previous.push(...entries);
    } else if (!traits.keepsState || !hasRun) sessions.push(entries);
    else if (goesOn && !broken) previous.push(...entries);
    // It may start afresh or from where the last one ended.
    else broken = true;
  }
  return sessions;
}

/** Without a fence or an indent, prose can follow the output, and an empty line can be part of it. */
function endIsUnclear({ output }: Entry, next: Block | undefined, target: Target): boolean {
  const isSentence = (line: string): boolean =>
    /^[A-Z`]/.test(line) && /[.:]$/.test(line) && line.split(' ').length > 3;
  if (output.slice(1).some(isSentence)) return true;
  if (next?.kind !== 'text' || promptOf(next.lines, target)) return false;
  const text = next.lines.join(' ');
  return !/^(?:#|[-*] )|[.:!?]$/.test(text) && text.split(' ').length < 8;
}
