import type { Case, CaseStep } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { Spec, SpecExample, SpecPart } from '../core/spec.js';
import type { Target } from '../core/task.js';
import { inputsOf, renderCase } from './cases.js';
import { numbered, readExamples } from './examples.js';
import { splitParts } from './parts.js';
import { exercises } from './shell.js';
import { hasStoreCommands } from './traits.js';

/** What one requirement, request or piece of feedback says, and what it takes back of the spec before it. */
export interface Word extends Omit<Spec, 'parts' | 'replaced'> {
  parts: Pick<SpecPart, 'text' | 'kind'>[];
  /** Each by its number: a part's own, or the place in its list from 1. `by` quotes the word. */
  replaces: { what: 'part' | 'example' | 'assumption'; number: number; by: string }[];
}

export function emptySpec(target: Target): Spec {
  return {
    author: 'model',
    stack: target,
    parts: [],
    background: [],
    examples: [],
    unchecked: [],
    assumptions: [],
    questions: [],
    replaced: [],
    wantsImages: false,
    refactoring: false,
  };
}

/** Reads a text without a model: each sentence is a part, and the examples are those in a plain form. */
export function plainWord(text: string, earlier: Spec, target: Target, project?: Files): Word {
  const word: Word = {
    ...emptySpec(target),
    ...readExamples(text, target, project),
    author: 'rule',
    parts: splitParts(text).map((part) => ({ text: part, kind: 'behaviour' })),
    replaces: [],
  };
  return withNewWording(word, text, earlier, target);
}

/**
 * "Print `Total: 7`" rewords the example whose output was `7`. What the other examples print then is anyone's guess,
 * so they are no longer checked.
 */
function withNewWording(word: Word, text: string, { examples }: Spec, target: Target): Word {
  const demands = [...text.matchAll(/\b(?:print|output|show|say|display)s?\b[^`".\n]{0,30}[`"]([^`"\n]{1,200})[`"]/gi)];
  const wordingOf = ({ stdout = '' }: CaseStep): RegExpMatchArray | undefined =>
    demands.find(([, line = '']) => {
      const isGiven = word.examples.some(({ shown }) => shown.includes(line));
      return (
        !isGiven &&
        line !== stdout.trim() &&
        stdout !== '' &&
        ` ${line.replace(/[$€£(),:=]/g, ' ')} `.includes(` ${stdout.trim()} `)
      );
    });
  const [by] = examples.flatMap((one) => one.case.steps.map(wordingOf)).find(Boolean) ?? [];
  if (!by) return word;
  for (const [index, old] of examples.entries()) {
    const steps = old.case.steps.map((step) => {
      const line = wordingOf(step)?.[1];
      const { stdout, ...rest } = step;
      return line ? { ...step, stdout: `${line}\n` } : exercises(step.command, target) ? rest : step;
    });
    const reworded = { ...old.case, steps };
    word.replaces.push({ what: 'example', number: index + 1, by });
    if (old.case.steps.some(wordingOf)) word.examples.push({ quote: by, shown: renderCase(reworded), case: reworded });
    else word.unchecked.push({ quote: old.shown, reason: `"${by}" may have changed its output`, illustrates: true });
  }
  return word;
}

/** What each run of an example is expected to give, by what it is given. */
function resultsOf({ files, steps }: Case, target: Target, stateful: boolean): Map<string, string | undefined> {
  return new Map(
    steps.map((step, at) => {
      const given = inputsOf({ files, steps: stateful ? steps.slice(0, at + 1) : [step] }, target).join();
      return [exercises(step.command, target) ? given : `${given} ${step.command}`, step.stdout];
    }),
  );
}

/** How two examples stand to one another, if they give the program the same input. */
export function relation(one: SpecExample, other: SpecExample, target: Target): 'repeats' | 'contradicts' | undefined {
  const stateful = hasStoreCommands(`${one.shown}\n${other.shown}`, target.entry);
  const [ours, theirs] = [resultsOf(one.case, target, stateful), resultsOf(other.case, target, stateful)];
  const differs = ([given, result]: [string, string | undefined]): boolean =>
    result !== undefined && (theirs.get(given) ?? result) !== result;
  if ([...ours].some(differs)) return 'contradicts';
  return [...ours].every(([given, result]) => theirs.has(given) && theirs.get(given) === result)
    ? 'repeats'
    : undefined;
}

/** The spec after one more word. Where the two contradict each other, the later one wins. */
export function extend(earlier: Spec, word: Word): Spec {
  const { replaces, ...said } = word;
  const replaced = [...earlier.replaced];
  const stands = (what: string, number: number, was: string, tests: string[], clash?: string): boolean => {
    const by = replaces.find((one) => one.what === what && one.number === number)?.by ?? clash;
    if (by !== undefined) replaced.push({ was, by, tests });
    return by === undefined;
  };
  // An assumption that is tested as a part goes with it, by whichever name it is replaced.
  const isGone = (text: string): boolean => replaced.slice(earlier.replaced.length).some(({ was }) => was === text);
  const asAssumption = (text: string): string | undefined =>
    replaces.find(({ what, number }) => what === 'assumption' && earlier.assumptions[number - 1] === text)?.by;
  const parts = earlier.parts.filter(({ number, text, tests }) =>
    stands('part', number, text, tests, asAssumption(text)),
  );
  const examples = earlier.examples.filter((old, at) => {
    const clash = word.examples.find((one) => relation(one, old, word.stack) === 'contradicts');
    return stands('example', at + 1, old.shown, [old.case.title], clash?.shown);
  });
  const assumptions = earlier.assumptions.filter((text, at) => !isGone(text) && stands('assumption', at + 1, text, []));

  let lastPart = Math.max(0, ...earlier.parts.map(({ number }) => number));
  for (const part of word.parts) {
    const at = parts.findIndex(({ text }) => text === part.text);
    const again = parts[at];
    if (again) parts[at] = { ...part, number: again.number, tests: again.tests };
    else parts.push({ ...part, number: ++lastPart, tests: [] });
  }
  let lastExample = Math.max(0, ...earlier.examples.map(numberOf));
  const added = word.examples.filter((one) => !examples.some((old) => relation(one, old, word.stack) === 'repeats'));
  return {
    ...said,
    author: earlier.author === 'model' ? word.author : 'rule',
    parts,
    background: [...new Set([...earlier.background, ...word.background])],
    examples: [...examples, ...added.map((one) => numbered(one, ++lastExample))],
    unchecked: [...earlier.unchecked, ...word.unchecked],
    assumptions: [...new Set([...assumptions, ...word.assumptions])],
    replaced,
    wantsImages: earlier.wantsImages || word.wantsImages,
    changesTests: word.changesTests ?? earlier.changesTests,
  };
}

/** A line too vague to state a behaviour could never be proven, so what was assumed of it is tested in its place. */
export function withAssumedParts(spec: Spec): Spec {
  if (spec.author !== 'model' || spec.parts.some(({ kind }) => kind === 'behaviour')) return spec;
  const last = Math.max(0, ...spec.parts.map(({ number }) => number));
  const assumed = spec.assumptions.map((text, at) => ({
    number: last + at + 1,
    text,
    kind: 'behaviour' as const,
    tests: [],
  }));
  return { ...spec, parts: [...spec.parts, ...assumed] };
}

function numberOf(example: SpecExample): number {
  return Number(/^Example (\d+)/.exec(example.case.title)?.[1] ?? 0);
}

/** An example that no check ran is told as unchecked. */
export function asChecked(spec: Spec, results: Pick<Case, 'id'>[]): Spec {
  const faults = spec.examples.filter((one) => one.case.mayShowFault && !results.some(({ id }) => id === one.case.id));
  const reason = 'the code did just this before the change, so it seems to show the fault';
  return {
    ...spec,
    examples: spec.examples.filter((one) => !faults.includes(one)),
    unchecked: [...spec.unchecked, ...faults.map(({ quote }) => ({ quote, reason, illustrates: true as const }))],
  };
}

const brief = (text: string): string => {
  const line = text.trim().replaceAll('\n', ' ⏎ ');
  return line.length > 120 ? `${line.slice(0, 119)}…` : line;
};

/** What the user is told of the spec: all in it that they did not say themselves, and what is not checked. */
export function remarksOn({ unchecked, replaced, assumptions, questions }: Spec, earlier?: Spec): string[] {
  return [
    ...unchecked
      .filter(({ quote }) => !earlier?.unchecked.some((old) => old.quote === quote))
      .map(({ quote, reason }) => `This example is not checked, since ${reason}: ${brief(quote)}`),
    ...replaced.map(({ was, by }) => `Your later word "${brief(by)}" replaces "${brief(was)}".`),
    ...assumptions.filter((text) => !earlier?.assumptions.includes(text)).map((text) => `Assumed: ${text}`),
    ...questions.map((text) => `Nobody was there to answer: ${text}`),
  ];
}
