import type { Files } from '../core/snapshot.js';
import type { Spec, SpecExample, UncheckedExample } from '../core/spec.js';
import type { Target } from '../core/task.js';
import { maxExamples, readShown } from './examples.js';
import { type Item, itemsOf, readSections, settingsOf, stackOf } from './file.js';
import { unshownFolder } from './lacks.js';
import { quoteFinder, type Range, unquoted } from './quotes.js';
import { callsOf, fedText, launchLine, programArguments } from './shell.js';
import { plainWord, relation, type Word } from './spec.js';
import { inLanguage, kindIn } from './target.js';
import { traitsOf } from './traits.js';
import { unshownFile } from './transcript.js';

const mostQuestions = 3;
/** A spec that leaves out more than this is worse than the one that rules make. */
const mostForgotten = 20;

export interface Source {
  /** The requirement, request or feedback that the model read. */
  text: string;
  earlier: Spec;
  target: Target;
  /** How much of the stack the model may still choose. */
  open: 'language' | 'kind' | 'nothing';
  project?: Files;
}

/**
 * Holds a model's spec to the text: it may quote, and never add or leave out. `word` is the spec with each of the
 * `problems` put right by rule; it is absent if the reply is no spec at all.
 */
export function readWrittenSpec(reply: string, source: Source): { word?: Word; problems: string[] } {
  const { text, earlier, open, project } = source;
  const sections = readSections(reply.replace(/^\s*(`{3,})(?:markdown|md)?\n([\s\S]*)\n\1\s*$/, '$2'));
  const items = (name: string): Item[] =>
    itemsOf(sections, name).filter((item) => item.block || !/^\W*none\W*$/i.test(item.text));
  const settings = settingsOf(sections);
  const asked = open === 'language' ? inLanguage(source.target, settings.get('language') ?? '', text) : source.target;
  const stack = open === 'nothing' ? asked : stackOf(settings, asked);
  if (open !== 'nothing') stack.kind = kindIn(stack.language, stack.kind);

  const problems: string[] = [];
  const covered: Range[] = [];
  const find = quoteFinder(text);
  const quoted = (quote: string): string | undefined => {
    const places = find(quote);
    covered.push(...places);
    if (!places[0]) problems.push(`This is not in the text, word for word: ${quote}`);
    return places[0] && text.slice(...places[0]);
  };
  const oneLine = (quote: string): string =>
    quote
      .replace(/^ *```\w*$/gm, '')
      .replace(/\s*\n\s*/g, ' ')
      .trim();
  const quotes = (name: string): string[] =>
    items(name)
      .flatMap((item) => quoted(item.text) ?? [])
      .map(oneLine);
  const parts = (['behaviour', 'judgement'] as const).flatMap((kind) =>
    quotes(`${kind}s`).map((quote) => ({ text: quote, kind })),
  );
  const background = quotes('background');
  if (parts.length + background.length + items('examples').length === 0) {
    return {
      problems: [...problems, 'The reply quotes nothing under the headings Behaviours, Judgements or Background.'],
    };
  }

  const written: SpecExample[] = [];
  const unchecked: UncheckedExample[] = [];
  for (const { text: caption, block = [] } of items('examples').slice(0, maxExamples)) {
    const quote = quoted(caption);
    if (!quote) continue;
    const launch = launchLine(stack) ?? stack.entry;
    const lines = block.map((line) =>
      line.replace(/(?<=^\$ (?:.*[|;&] ?)?(?:\w+=\S+ )*)(?:\.\/)?program(?= |$)/, () => launch),
    );
    const example = readShown(quote, lines, stack, project);
    const fault = typeof example === 'string' ? example : faultOf(example, source, stack);
    if (fault) {
      problems.push(`The example for "${oneLine(quote)}" cannot be used: ${fault}.`);
      unchecked.push({ quote, reason: 'it could not be made into a check that adds nothing to it' });
    } else written.push(example as SpecExample);
  }
  for (const item of items('not checked')) {
    const [, words = '', varies, reason = ''] = /^([\s\S]*?)\s*- (?:(varies)|unclear): *(.*)$/i.exec(item.text) ?? [];
    const quote = quoted(words || item.text);
    if (quote)
      unchecked.push({
        quote,
        reason: reason.replace(/\.$/, '') || 'it is unclear',
        ...(varies && { illustrates: true }),
      });
  }

  const replaces = items('replaces').flatMap(({ text: line }): Word['replaces'] => {
    const [, name = '', number, words = ''] = /^\W*(part|example|assumption) (\d+)\W*?:([\s\S]*)/i.exec(line) ?? [];
    const what = (['part', 'example', 'assumption'] as const).find((each) => each === name.toLowerCase());
    if (!what) problems.push(`Under Replaces, this names no part, example or assumption by its number: ${line}`);
    const by = what && quoted(words);
    return by ? [{ what, number: Number(number), by }] : [];
  });

  // What the plain reader is sure of stands, unless the model says that it varies.
  const plain = plainWord(text, { ...earlier, examples: [] }, stack, project);
  const overlaps = (quote: string, others: { quote: string }[]): boolean =>
    find(quote).some(([start, end]) =>
      others.some((other) => find(other.quote).some(([from, to]) => from < end && start < to)),
    );
  // A short quote, such as the program's name, may stand in an example and mean another place.
  const accounts = background.flatMap((quote) => (find(quote).length === 1 ? { quote } : []));
  const varying = unchecked.filter(({ illustrates }) => illustrates);
  // Where an example may show today's fault, the model has the last word too.
  const told = [...written, ...accounts];
  const sure = plain.examples.filter(
    (one) => !overlaps(one.quote, one.case.mayShowFault ? [...varying, ...told] : varying),
  );
  const restates = (one: SpecExample, other: SpecExample): boolean =>
    relation(one, other, stack) === 'repeats' ||
    (relation(one, other, stack) !== undefined && overlaps(one.quote, [other]));
  const examples = [...sure, ...written.filter((one) => !sure.some((other) => restates(one, other)))];
  const stated = parts.flatMap(({ text: quote, kind }) => (kind === 'behaviour' ? { quote } : []));
  // An example that is also a behaviour is held by that behaviour's test.
  const asPart = (one: UncheckedExample): UncheckedExample =>
    overlaps(one.quote, stated) ? { ...one, illustrates: true } : one;
  const left = [
    ...unchecked.filter((one) => one.illustrates || !overlaps(one.quote, sure)).map(asPart),
    ...plain.unchecked.filter(({ quote }) => !overlaps(quote, [...written, ...unchecked, ...stated])),
  ];
  covered.push(...[...plain.examples, ...plain.unchecked].flatMap(({ quote }) => find(quote)));

  const forgotten = unquoted(text, covered);
  problems.push(...forgotten.map((words) => `No item quotes this: ${words}`));
  if (forgotten.length > mostForgotten) return { problems };
  const changesTests = settings.get('tests');
  const prose = (name: string): string[] => items(name).map((item) => oneLine(item.text));
  const word: Word = {
    author: 'model',
    stack,
    parts: [...parts, ...forgotten.map((words) => ({ text: words, kind: 'behaviour' as const }))],
    background,
    examples,
    unchecked: left,
    assumptions: prose('assumptions'),
    questions: prose('questions').slice(0, mostQuestions),
    replaces,
    wantsImages: /^yes/i.test(settings.get('images') ?? ''),
    changesTests: changesTests && quoted(changesTests),
    refactoring: /^yes/i.test(settings.get('refactoring') ?? ''),
  };
  return { word, problems };
}

/** Each line that an example expects must stand in its quote, and each input in the text or in an example that it restates. */
function faultOf(
  { quote, shown, case: script }: SpecExample,
  { text, earlier, project }: Source,
  target: Target,
): string | undefined {
  const bare = (words: string): string => words.replace(/\\n|[\s`"'\\]/g, '');
  const isIn = (words: string, source: string): boolean => {
    const [wanted, all] = [bare(words), source.replace(/[`"'\\]/g, ' ')];
    // `1` does not stand in `12`.
    return /^[\d.]+$/.test(wanted)
      ? all.match(/\d+(?:\.\d+)?/g)?.includes(wanted) === true
      : bare(source).includes(wanted);
  };
  const calls = shown.startsWith('>>> ') ? shown.split('\n').filter((line) => !/\bimport\b/.test(line)) : undefined;
  const outputs =
    calls?.filter((line) => !/^(?:>>>|\.\.\.)/.test(line)) ??
    script.steps.flatMap(({ stdout = '', exit }) => [...stdout.split('\n'), exit ? `${exit}` : '']);
  const invented = outputs.find((line) => !isIn(line, quote));
  if (invented !== undefined) return `its quote does not give the result \`${invented}\``;

  const inputs = calls?.flatMap((line) => /^>>> [^(]*\((.*)\)/.exec(line)?.[1]?.split(/[,()[\]]/) ?? []) ?? [
    ...Object.values(script.files).flatMap((content) => content.split('\n')),
    ...script.steps.flatMap(({ command, stdin }) =>
      callsOf(command).flatMap((call) => {
        const args = programArguments(call, target);
        const fed = args ? (fedText(call, script.files, stdin) ?? '') : '';
        return [...(args ?? []).filter((word) => !Object.hasOwn(script.files, word)), ...fed.split('\n')];
      }),
    ),
  ];
  const known = [text, ...earlier.examples.map((old) => old.shown)].join('\n');
  const added = inputs.find((words) => !isIn(words, known));
  if (added !== undefined) return `the text does not give the input \`${added}\``;
  const traits = traitsOf(text, target.entry);
  const missing = unshownFile(script, target, project?.keys()) ?? unshownFolder(script, { target, traits, project });
  return missing && `it needs ${missing}, whose content it does not show`;
}
