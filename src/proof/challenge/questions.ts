import type { Case, CheckResult, Question } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import { renderCase } from '../../spec/cases.js';
import { acceptsEqualJson, outputMatches } from '../../toolchains/cases.js';
import type { Coverage } from '../../toolchains/language.js';
import type { Bench, Round } from '../bench.js';
import { runCase } from '../run-case.js';
import type { Edits, Mutant } from './mutants.js';
import { reaches } from './runners.js';
import type { Stage } from './stage.js';
import { settingOf, variationsOf } from './vary.js';

/** What the program prints for an input that is like one of a case's. */
export interface Sample {
  of: Case;
  trial: Case;
  output: string;
  coverage: Coverage;
  /** It is the case's own input. */
  isOwn: boolean;
}

const variations = 16;
const mostSeeds = 4;
const mostQuestions = 8;
const trialMs = 5000;
/** The input was not valid, and how that is said is the program's own affair. */
const refuses = /\b(?:usage|error|invalid|unknown)\b/i;

/** Equal but for how numbers are written, as `3.0` and `3` are. */
export function sameValue(a: string, b: string): boolean {
  const plain = (text: string): string =>
    text.trimEnd().replace(/\d+\.\d+/g, (n) => `${Number(Number(n).toPrecision(12))}`);
  return plain(a) === plain(b);
}

/** What was printed for a varied input, unless the program crashed or refused it. */
export function answerIn({ status, output = '' }: Pick<CheckResult, 'status' | 'output'>): string | null {
  return status === 'pass' && !refuses.test(output) && !output.includes('[…]') ? output : null;
}

async function outputOf(trial: Case, stage: Stage, edits?: Edits, coverage?: Coverage): Promise<string | null> {
  return answerIn(await runCase(trial, stage.with({ edits, coverage, shared: true, capMs: trialMs })));
}

/**
 * Runs the program on variations of these cases, each given with what it printed. Invalid inputs are left out.
 * `isCut`: the time ran out before there were enough to tell whether the output depends on the input.
 */
export async function samplesOf(
  cases: Map<Case, string>,
  round: Round,
  { target }: Bench,
  stage: Stage,
): Promise<{ samples: Sample[]; isCut: boolean }> {
  const setting = settingOf(target, round.requirement, round.after);
  // An answer is no seed, or each one would bring new questions.
  const seeds = [...cases.keys()]
    .filter((one) => !one.answers && variationsOf(one, setting, 1).length > 0)
    .slice(0, mostSeeds);
  const samples: Sample[] = [];
  // Most of the time is for the mutants.
  const untilMs = stage.leftMs() * 0.7;
  for (const of of seeds) {
    for (const [index, trial] of variationsOf(of, setting, Math.ceil(variations / Math.sqrt(seeds.length))).entries()) {
      if (stage.leftMs() <= (samples.length < 4 ? untilMs / 2 : untilMs)) return { samples, isCut: samples.length < 4 };
      const coverage: Coverage = new Map();
      const output = await outputOf(trial, stage, undefined, coverage);
      // The case was not taken apart rightly, or leaves something behind in the shared box.
      if (index === 0 && output !== cases.get(of)) break;
      if (output !== null) samples.push({ of, trial, output, coverage, isOwn: index === 0 });
    }
  }
  return { samples, isCut: false };
}

/** The cases that show nothing, since the program prints the same for all of them and for whatever else it is given. */
export function hollowCases(cases: Map<Case, string>, samples: Sample[], isCut: boolean): Case[] {
  const outputs = new Set([...cases.values(), ...samples.map(({ output }) => output)]);
  const varied = (one: Case): boolean => samples.filter(({ of }) => of === one).length > 2;
  return outputs.size === 1 && (isCut || [...cases.keys()].some(varied)) ? [...cases.keys()] : [];
}

/** For each survivor, the shortest input on which it and the program print different things. */
export async function questionsOf(
  survivors: Mutant[],
  samples: Sample[],
  round: Round,
  { target }: Bench,
  stage: Stage,
): Promise<{ questions: Question[]; uncompared: Mutant[] }> {
  // What no example could tell apart, such as a prompt or the layout of JSON, is no question.
  const leniency = { json: acceptsEqualJson(round.requirement), prompts: target.kind === 'interactive' };
  const isAlike = (a: string, b: string): boolean =>
    sameValue(a, b) || outputMatches(a, b, '', leniency) || outputMatches(b, a, '', leniency);
  const size = ({ trial }: Sample): number => renderCase(trial).length;
  const inputs = samples.filter(({ isOwn }) => !isOwn).sort((a, b) => size(a) - size(b));
  const questions = inputs.flatMap(aboutEmptyLines).slice(0, 1);
  for (const [index, survivor] of survivors.entries()) {
    for (const sample of inputs.filter(({ coverage }) => reaches(coverage, survivor))) {
      if (questions.length >= mostQuestions) return { questions, uncompared: [] };
      if (stage.leftMs() <= 0) return { questions, uncompared: survivors.slice(index) };
      const other = await outputOf(sample.trial, stage, survivor.edits());
      if (other === null || isAlike(other, sample.output) || onlyRewords(survivor, sample.output, other, round))
        continue;
      // Chance or the clock may be what differs.
      if ((await outputOf(sample.trial, stage)) !== sample.output) break;
      const { path, line, fault, plausible } = survivor;
      const rival = plausible ? await round.workspace.write(round.request.snapshot, survivor.edits()) : undefined;
      const place = round.after.get(path ?? '')?.split('\n')[(line ?? 0) - 1];
      questions.push({ ...questionOn(sample, other, [path, place, fault]), path, line, fault, rival });
      break;
    }
  }
  return { questions, uncompared: [] };
}

/** The survivor prints a message of its own in place of one of the program's, and the requirement gives neither. */
function onlyRewords({ path = '', edits }: Mutant, output: string, other: string, round: Round): boolean {
  const [own, its] = [round.after.get(path) ?? '', String(edits().get(path) ?? '')];
  const [mine, theirs] = [output.trim(), other.trim()];
  const isLiteral = (message: string, code: string): boolean =>
    /\p{L} \p{L}/u.test(message) && ['"', "'", '`'].some((quote) => code.includes(quote + message + quote));
  const isStated = [mine, theirs].some((message) => round.requirement.toLowerCase().includes(message.toLowerCase()));
  return isLiteral(mine, own) && isLiteral(theirs, its) && !isLiteral(theirs, own) && !isStated;
}

/** Empty lines at the end are not compared, so an example of one item cannot show one after every item. */
function aboutEmptyLines(sample: Sample): Question[] {
  const { of, trial, output } = sample;
  const shown = [of, trial].flatMap(({ files, steps }) => [
    ...Object.values(files),
    ...steps.flatMap(({ stdout = '', stdin = '', command }) => [stdout, stdin, command]),
  ]);
  const hasEmptyLine = (text: string): boolean => /(?:^|\n)\n|(?:printf '|\\n)\\n/.test(text.trimEnd());
  const isNew = output.includes('\n\n') && !shown.some(hasEmptyLine);
  return isNew ? [questionOn(sample, output.replace(/\n{2,}/g, '\n'), 'empty lines')] : [];
}

function questionOn({ trial, output }: Sample, other: string, cause: unknown): Question {
  const input = renderCase({ ...trial, steps: trial.steps.map(({ command }) => ({ command })) });
  const brief = (text: string): string =>
    text ? `\`${text.replace(/^\$ /, '').replaceAll('\n', ' ⏎ ')}\`` : 'nothing';
  const text = `For ${brief(input)}, is it ${brief(output)} or ${brief(other)}?`;
  return { id: hashValue(cause).slice(0, 8), text, input, answers: [output, other], trial };
}
