import type { CaseStep } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Files } from '../core/snapshot.js';
import type { Spec, SpecExample, UncheckedExample } from '../core/spec.js';
import type { Target } from '../core/task.js';
import type { ShownCall } from '../toolchains/language.js';
import { asText, sentencesOf, splitBlocks } from './blocks.js';
import { callScript, callsTheCode, isCall, readCalls, renderCalls } from './calls.js';
import { renderCase, titleOf } from './cases.js';
import { findClaims, plainClaims } from './claims.js';
import { asksForLibrary } from './entry.js';
import { asTranscripts, strayExamples } from './forms.js';
import { type Place, whatItLacks } from './lacks.js';
import { findPairs } from './pairs.js';
import { findSessions, proseOf } from './sessions.js';
import { callsOf, exercises, isFed, isRequest, programArguments } from './shell.js';
import { hasStoreCommands, type Traits, traitsOf } from './traits.js';
import {
  type Entry,
  expectsSomething,
  isTemplateCommand,
  isTool,
  promptOf,
  readEntries,
  type Script,
  toScript,
  unshownFile,
} from './transcript.js';

export const maxExamples = 50;
const maxCandidates = 200;

const errorLine = /^(?:\S+: )?(?:error|usage|warning|fatal|invalid|cannot)\b/i;
/** A UUID, a time of day or a Unix time. */
const fleeting = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\d\d:\d\d:\d\d\b|\b1[5-9]\d{8}\b/i;
/** In a report on existing code, a transcript may show the crash itself. */
const crash = /^Traceback |^\s+at .*:\d+|^\w*(?:Error|Exception)\b/m;

const reportsFault = /\b(?:bug|fix|wrong|incorrect|broken|instead|expected|should (?:be|print)|but|currently|today)\b/i;
const isWanted = /\b(?:should|must|still|as before)\b/;

export type Examples = Pick<Spec, 'examples' | 'unchecked'>;

type Reading = { script: Script; shown?: string } | Omit<UncheckedExample, 'quote'>;

const illustration = (reason: string): Reading => ({ reason, illustrates: true });
const byChance = illustration('chance, the clock or the network decide its output');

/**
 * The requirement's own examples, without a model. A false one would fail a correct program, so whatever may depend on
 * something that is not shown is left unchecked, with the reason.
 */
export function readExamples(written: string, target: Target, project?: Files): Examples {
  // Text from a web page has no-break spaces even as indentation and after a prompt. Elsewhere, one may be meant.
  const requirement = /^ *\$?\u00a0/m.test(written) ? written.replaceAll('\u00a0', ' ') : written;
  const blocks = asTranscripts(splitBlocks(requirement), target);
  const paragraphs = blocks.flatMap((block) => (block.kind === 'text' ? [proseOf(block, target)] : []));
  const prose = paragraphs.join('\n\n');
  const traits = traitsOf(prose, target.entry);
  traits.remembers ||= target.kind === 'server' || hasStoreCommands(requirement, target.entry);
  traits.keepsState ||= traits.remembers;
  const sessions = findSessions(blocks, target, traits);
  const showsArguments = requirement.includes(`${target.entry} `) && /\.\w+ [\d"'-]/.test(requirement);
  const code = project?.get(target.entry) ?? '';
  traits.takesArguments ||= project !== undefined && (showsArguments || /\bargv\b|\bargparse\b|\b[aA]rgs\b/.test(code));
  traits.takesArguments ||= traits.argumentCount !== undefined;
  const setting = { target, traits, project };

  const readings: [quote: string, Reading][] = [];
  const isCode = (calls: ShownCall[]): boolean => asksForLibrary(requirement) || callsTheCode(calls, prose, project);
  const readCode = (calls: ShownCall[]): Reading => {
    if (traits.varies) return byChance;
    if (calls.length > maxCandidates || readings.length > maxCandidates) return tooMany;
    const script = isCode(calls)
      ? callScript(calls, target, project)
      : 'it is unclear whether it calls the code or is typed to the program';
    return typeof script === 'string' ? { reason: script } : { script, shown: renderCalls(calls) };
  };
  const loose = findPairs(blocks, target, traits);
  for (const sentence of paragraphs.flatMap(sentencesIn)) {
    const calls = plainClaims(sentence).flatMap(({ typed, output }) =>
      isCall(typed) ? [{ code: typed, result: output }] : [],
    );
    if (calls.length > 0 && isCode(calls)) readings.push([sentence, readCode(calls)]);
    else loose.push(...findClaims(sentence, target, traits));
  }
  for (const { lines, kind } of blocks) {
    const calls = promptOf(lines, target) ? [] : readCalls(kind === 'text' ? codeIn(lines) : lines);
    if (calls.length > 0) readings.push([lines.join('\n'), readCode(calls)]);
  }

  const showsFeeding = sessions.some((one) => 'entries' in one && one.entries.some((entry) => isFed(entry, target)));
  const commands: typeof readings = [];
  let shown: Record<string, string> = {};
  for (const [index, candidate] of [...sessions, ...loose].entries()) {
    const { quote } = candidate;
    if (!('entries' in candidate)) commands.push([quote, candidate]);
    else if (index >= maxCandidates) commands.push([quote, tooMany]);
    else {
      const { entries } = candidate;
      const isSession = index < sessions.length;
      const named = Object.entries(shown).filter(([path]) => isSession || entries[0]?.command.includes(path));
      const alone = sessions.length + loose.length === 1;
      const reading = readCommands(entries, Object.fromEntries(named), { ...setting, isSession, alone, showsFeeding });
      if (!reading) continue;
      if (isSession && 'script' in reading) shown = reading.script.files;
      commands.push([quote, reading], ...uncompared(entries, reading, target));
    }
  }
  const seen = [...loose.map(({ quote }) => quote), ...readings.map(([quote]) => quote)];
  const strays = (seen.length > maxCandidates ? [] : strayExamples(blocks, seen, target)).map(
    (stray): [string, Reading] => [stray.quote, stray],
  );
  const { examples, unchecked } = collect([...commands, ...readings, ...strays], target);
  const isDoubtful = ({ quote }: SpecExample): boolean =>
    project !== undefined && reportsFault.test(prose) && !isWanted.test(quote);
  return {
    examples: examples.map((one) => (isDoubtful(one) ? { ...one, case: { ...one.case, mayShowFault: true } } : one)),
    unchecked,
  };
}

const tooMany = { reason: `only ${maxExamples} examples are checked` };

/** The code in a paragraph: a doctest to its end, or calls with arrows. */
function codeIn(lines: string[]): string[] {
  const doctest = lines.findIndex((line) => line.startsWith('>>> '));
  return doctest >= 0
    ? lines.slice(doctest)
    : lines.filter((line) => /^[\w.]+\(.*(?:=>|->|→)|^(?:from \S+ )?import /.test(line));
}

function sentencesIn(paragraph: string): string[] {
  const items = paragraph.split(/\n(?=\s*(?:[-*]|\d+\.) )/).filter((item) => !/^\s*\|/m.test(item));
  return items.flatMap((item) => sentencesOf(item.replace(/^\d+\. /, '').replaceAll('\n', ' ')));
}

function collect(readings: [string, Reading][], target: Target): Examples {
  const examples = new Map<string, SpecExample>();
  const unchecked = new Map<string, UncheckedExample>();
  for (const [quote, reading] of readings) {
    const key = 'script' in reading ? hashValue([reading.script.files, reading.script.steps]) : '';
    if (!('script' in reading)) unchecked.set(quote, { ...reading, quote });
    else if (examples.has(key)) continue;
    else if (examples.size === maxExamples) unchecked.set(quote, { ...tooMany, quote });
    else examples.set(key, numbered(exampleOf(quote, reading.script, target, reading.shown), examples.size + 1));
  }
  const rest = [...unchecked.values()].slice(maxExamples);
  for (const { quote } of rest.slice(1)) unchecked.delete(quote);
  if (rest[0])
    unchecked.set(rest[0].quote, {
      quote: rest[0].quote,
      reason: `it is the first of ${rest.length} more that cannot be`,
    });
  // A page's examples are for the Tester, who has a browser.
  const told = [...unchecked.values()].map((one) =>
    target.kind === 'page' ? { ...one, illustrates: true as const } : one,
  );
  return { examples: [...examples.values()], unchecked: told };
}

export function exampleOf(quote: string, script: Script, target: Target, calls?: string): SpecExample {
  const title = calls ? (/^>>> (.{1,70}).*\n(?!>>>|\.\.\.)/m.exec(calls)?.[1] ?? '') : titleOf(script, target);
  const one = { id: '', source: 'example' as const, title, ...script };
  return { quote, shown: calls ?? renderCase(one), case: one };
}

export function numbered(example: SpecExample, number: number): SpecExample {
  const title = `Example ${number}: ${example.case.title.replace(/^Example \d+: /, '')}`;
  return { ...example, case: { ...example.case, id: `example:${number}`, title } };
}

/** An example that is written out in full, by a model or in a project's spec: a transcript or a doctest. */
export function readShown(quote: string, lines: string[], target: Target, project?: Files): SpecExample | string {
  const prompt = promptOf(lines, target);
  const calls = prompt ? [] : readCalls(lines);
  if (!prompt && calls.length === 0) return 'it is neither a transcript nor a doctest';
  const script = prompt ? toScript(readEntries(lines, prompt), target) : callScript(calls, target, project);
  if (typeof script === 'string') return script;
  return exampleOf(quote, script, target, prompt ? undefined : renderCalls(calls));
}

/** Undefined where the lines are no example at all, such as a form of use or a listing of files. */
function readCommands(all: Entry[], files: Record<string, string>, place: Place): Reading | undefined {
  const { target, traits, project } = place;
  const isForm = ({ command }: Entry): boolean =>
    isTemplateCommand(
      command.split('\n')[0] ?? '',
      callsOf(command).flatMap((call) => programArguments(call, target) ?? []),
    );
  const runs = all.filter(
    (entry) =>
      !isForm(entry) &&
      (exercises(entry.command, target) ||
        !isTool(entry.command) ||
        /^(?:python3?|node) [\w/]+\.\w+/.test(entry.command)),
  );
  const [first] = runs;
  if (!first || all.slice(all.indexOf(first)).every(({ output }) => output.length === 0)) return undefined;
  const outputs = asText(runs.flatMap(({ output }) => output));
  const typed = all
    .map(({ command, stdin, output }) => `${command} ${stdin} ${command.startsWith('cat ') ? output : ''}`)
    .join();
  if (traits.varies || (fleeting.test(outputs) && !/\d\d|\bseed|v[35]\b/i.test(typed))) return byChance;
  if (project && crash.test(outputs)) return illustration('it seems to show the fault, and not what is wanted');
  if (target.kind === 'page') return { reason: 'a page has no command line' };

  // A line such as `$ main.py FILE` above the real examples shows the form, and changes nothing for them.
  const from = traits.keepsState ? 0 : all.findIndex((entry) => entry.output.length > 0 || !isForm(entry));
  const script = toScript(all.slice(from), target, files);
  if (script === 'it expects nothing') return illustration('its output is shortened, described or left open');
  if (typeof script === 'string') return { reason: script };
  if (project && !project.has(target.entry)) return { reason: `the project has no ${target.entry}` };
  const missing = unshownFile(script, target, project?.keys());
  const reason = missing ? `it needs ${missing}, whose content is not shown` : whatItLacks(script, place);
  if (reason) return { reason };
  const steps = script.steps.map((step) => withoutStderr(step, traits));
  return expectsSomething(steps)
    ? { script: { files: script.files, steps } }
    : illustration('what it shows may be standard error');
}

/** The commands of a checked transcript whose output is left out of the check. */
function uncompared(entries: Entry[], reading: Reading, target: Target): [string, Reading][] {
  if (!('script' in reading)) return [];
  const compared = new Set(reading.script.steps.map(({ stdout }) => stdout));
  const serves = entries.some(({ command }) => callsOf(command).some(isRequest));
  return entries
    .filter(({ command, output }) => output.length > 0 && !compared.has(asText(output)) && exercises(command, target))
    .filter(({ command }) => !serves || callsOf(command).some(isRequest))
    .map(({ command, output }) => [
      `$ ${command}\n${output.join('\n')}`,
      illustration('it is run, but this output may be shortened, a remark or standard error'),
    ]);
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
