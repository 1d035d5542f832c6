import type { Case, CheckResult, Part, PartClaim } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { Spec, SpecPart } from '../core/spec.js';
import { isTestFile } from './challenge/mutants.js';
import { testsIn } from './weakened.js';

export interface Assessment {
  spec: Spec;
  /** The user's words, which tell a listed rule from a sentence. */
  requirement: string;
  /** The project, with the Tester's files. */
  files: Files;
  cases: Case[];
  /** After the challenge. */
  results: CheckResult[];
  /** What a review said of each part. */
  claims: PartClaim[];
  /** A capable review found nothing to object to. */
  approved?: boolean;
}

export interface Assessed {
  parts: Part[];
  /** The checks that count as proof. */
  confirming: CheckResult[];
  /** The parts that keep the verdict from being `passed`. */
  wanting: Part[];
}

const drivesScreen =
  /playwright|puppeteer|selenium|jsdom|happy-dom|testing-library|\bpage\.|\bbrowser\b|xdotool|event_generate|\.invoke\(|event\.post\(/;

/** Which checks confirm which parts. Only a check of the user's or the Tester's that was seen to fail confirms any. */
export function assessParts({ spec, requirement, files, cases, results, claims, approved }: Assessment): Assessed {
  const hasScreen = spec.stack.kind === 'page' || spec.stack.kind === 'window';
  // Tests of a game's logic pass just as well when its keys are dead.
  const usesAsUser = ({ kind, file = '' }: CheckResult): boolean =>
    !hasScreen || kind !== 'test' || drivesScreen.test(files.get(file) ?? '');
  // Samples share mistakes too often for their agreement to be proof.
  const confirming = results.filter(
    (one) => one.status === 'pass' && one.caught && one.kind !== 'agreed' && usesAsUser(one),
  );
  const texts = new Map(results.map((one) => [one, textOf(one, cases, files)]));
  const code = [...files]
    .filter(([path]) => !path.endsWith('.md') && !isTestFile(path))
    .map(([, text]) => text.toLowerCase())
    .join('\n');
  const asked = spec.parts.filter(({ earlier }) => !earlier);
  const behaviours = asked.filter(({ kind }) => kind === 'behaviour');
  const isOwnWord = ({ source }: CheckResult): boolean => source === 'user' || source === 'example';
  const shows = (one: CheckResult, words: string[]): boolean => inOrder(texts.get(one) ?? '', words);

  // What a whole suite tries cannot be read, so where it alone confirms, nothing is asked of its text.
  const isOpaque = confirming.length > 0 && confirming.every(({ source }) => source === 'user');

  function assess({ number, text, kind }: SpecPart): { part: Part; isWanting: boolean } {
    const claim = claims.findLast(({ part }) => part === number);
    const literals = literalsOf(text);
    const named = results.filter(
      (one) => partsOf(one).includes(number) || (claim?.present && claim.checks.includes(one.id)),
    );
    const bearsOnAll = kind === 'behaviour' && (behaviours.length === 1 || spec.refactoring);
    const isShown = literals.length > 0 && literals.every((words) => confirming.some((one) => shows(one, words)));
    const quotes = (one: CheckResult): boolean => literals.some((words) => shows(one, words));
    const bearing = confirming.filter((one) => bearsOnAll || named.includes(one) || (isShown && quotes(one)));
    // A test fails on a shared fault, or on one in another of its parts, even if this part was never written.
    // A transcript shows the part's very output.
    const showsIt = (one: CheckResult): boolean =>
      one.kind !== 'test' || (!one.caught?.shared && partsOf(one).length < 2);
    const isThere = claim?.present || approved || bearing.some(showsIt);
    const support = isThere ? bearing : [];
    const isDisputed = results.some(
      (one) => one.status === 'fail' && (bearsOnAll || named.includes(one) || quotes(one) || isOwnWord(one)),
    );
    const inCode = literals.filter((words) => words.every((word) => code.includes(word.toLowerCase())));
    const isNowhere =
      mustBeSpelt(text) && literals.length > 0 && !literals.flat().some((word) => code.includes(word.toLowerCase()));

    let status: Part['status'] = 'unassessed';
    if (claim?.present === false) status = 'missing';
    else if (!isDisputed && (support.length > 0 || (kind === 'judgement' && (claim?.present || approved))))
      status = 'confirmed';
    else if (claim?.present || named.length > 0 || (literals.length > 0 && inCode.length === literals.length))
      status = 'untested';
    else if (isNowhere && !confirming.some(quotes)) status = 'missing';
    const checks = status === 'confirmed' ? support.map(({ id }) => id) : [];
    const unconfirming = named.map(({ id }) => id).filter((id) => !checks.includes(id));
    const part = { number, text, status, checks, ...(unconfirming.length > 0 && { unconfirming }) };
    if (spec.author === 'model')
      return { part, isWanting: status === 'missing' || (kind === 'behaviour' && status !== 'confirmed') };

    // A sentence that rules split off may be mere background, so only what surely asks for something is held to a trace.
    const spelt = [...(mustBeSpelt(text) || isListed(text, requirement) ? literals : []), ...namesIn(text, code)];
    const isUntraced = !isOpaque && spelt.some((words) => !confirming.some((one) => shows(one, words)));
    const lacksNumber = isListed(text, requirement) && limitsIn(text).some((digits) => !code.includes(digits));
    const isUnproven = named.length > 0 && status !== 'confirmed';
    return { part, isWanting: status === 'missing' || isUntraced || lacksNumber || isUnproven };
  }

  const assessed = asked.map(assess);
  return {
    parts: assessed.map(({ part }) => part),
    confirming,
    wanting: assessed.flatMap(({ part, isWanting }) => (isWanting ? part : [])),
  };
}

/** The parts that a check's author names: `[2, 5] An empty list`, `[2] [5] …`, or `test_part_2_5_empty`. */
export function partsOf({ parts, test = '' }: CheckResult): number[] {
  const [, listed, spelt] =
    /(?:^|[ >/])((?:\[(?:parts?[ _])?[\d,_ ]+\][ _]?)+)|parts?_?(\d+(?:_(?:and_|part_?)?\d+)*)/i.exec(test) ?? [];
  return parts ?? (listed ?? spelt)?.match(/\d+/g)?.map(Number) ?? [];
}

function textOf({ id, file = '', test = '' }: CheckResult, cases: Case[], files: Files): string {
  const steps = cases.find((one) => one.id === id)?.steps;
  if (steps)
    return steps
      .map(({ command, stdin = '', stdout = '' }) => [command.replaceAll('\\n', '\n'), stdin, stdout].join('\n'))
      .join('\n');
  const whole = files.get(file) ?? '';
  const own = [...testsIn(whole)].filter(([name]) => test.replace(/\[[^\]]*\]$/, '').endsWith(name));
  return own.length > 0 ? own.map(([, text]) => text).join('\n') : whole;
}

function isListed(text: string, requirement: string): boolean {
  return requirement
    .split('\n')
    .some((line) => /^\s*(?:[-*+•]|\d+[.)])\s/.test(line) && line.includes(text.slice(0, 30)));
}

/** The numbers of a rule, as code has to hold them whether it writes 15% as 15 or as 0.15. */
function limitsIn(text: string): string[] {
  return text.replace(/`[^`]*`|\d+(?:\.\d+)? ?%/g, '').match(/(?<![\d.,])[1-9]\d+(?![\d,]|\.\d)/g) ?? [];
}

/** The program's functions that the part names. */
function namesIn(text: string, code: string): string[][] {
  const names = text.match(/\b[a-zA-Z]\w*(?=\()|\b[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+\b/g) ?? [];
  return names
    .filter((name) => new RegExp(`\\b(?:def|function|func|fn) ${name.toLowerCase()}\\b`).test(code))
    .map((name) => [name]);
}

/** The fixed words of each backticked command or output, without its slots, numbers and file names. */
function literalsOf(text: string): string[][] {
  return [...text.matchAll(/`([^`]+)`/g)]
    .map(([, literal = '']) =>
      literal.replace(/^(?:\$ )?(?:python3?|node) |<[^>]{0,40}>|\{[^}]{0,40}\}|\[[^\]]{0,40}\]/g, ' '),
    )
    .map((literal) => literal.split(/\s+/).filter((word) => !/\w\.\w/.test(word)))
    .map((words) => words.flatMap((word) => word.match(/[\p{L}\d_]+/gu) ?? []))
    .map((words) => words.filter((word) => word.length > 1 && !/\d/.test(word) && word !== word.toUpperCase()))
    .filter((words) => words.join('').length > 2);
}

/** The part gives a command or a message, which code has to spell out, and not a sample of data or a ban. */
function mustBeSpelt(text: string): boolean {
  const gives = /^`|\b(?:prints?|says?|shows?|command|option|flag|route|endpoint)\b[^`]{0,12}`/i.test(text);
  return (
    gives && !/\b(?:like|such as|example|e\.g|never|not|don't|without|becomes?)\b/i.test(text.replace(/`[^`]*`/g, ''))
  );
}

function inOrder(transcript: string, words: string[]): boolean {
  return transcript.split('\n').some((line) => {
    let found = 0;
    for (const word of line.match(/[\p{L}\d_]+/gu) ?? []) if (word === words[found]) found++;
    return found === words.length;
  });
}
