import { matchLines } from '../../confidence/lines.js';
import type { Doubted } from '../../core/evidence.js';
import type { Snapshot } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import { kindOf } from '../../project/loss.js';
import { languageFor, languageOfPath } from '../../toolchains/index.js';
import { type Mutation, type MutationRules, mutationsOf } from '../../toolchains/mutation.js';
import { holdsTests } from '../../toolchains/units.js';
import type { Round } from '../bench.js';

/** The content of the files that differ from the candidate's; null removes one. */
export type Edits = Map<string, string | Uint8Array | null>;

/** A program that is nearly the candidate. */
export interface Mutant extends Partial<Pick<Mutation, 'line' | 'block' | 'aside' | 'letsThrough' | 'plausible'>> {
  /** Absent where it is not one place that differs. */
  path?: string;
  fault: string;
  /** The model wrote it, or nearly did, so it is not known to be wrong. */
  rival?: true;
  /** It is the project as it was, whose crash may be the very fault that was mended. */
  isOldCode?: true;
  /** It drops a statement or forces a branch, which is noticed far more often than a changed constant. */
  isCoarse?: boolean;
  /** For a dropped statement or result: the file, and the stretch of it that goes. */
  cut?: Pick<Mutation, 'start' | 'end' | 'text'> & { whole: string };
  edits(): Edits;
}

/** What an existing project keeps beside its program, and no test is expected to run. */
const isBeside = (path: string): boolean =>
  /^(?:dist|vendor|examples?|bench(?:marks?|es)?)\/|^docs?\/.*\.py$|^(?:setup|noxfile)\.py$/.test(path);
/** A new version number is no behaviour. */
const givesVersion = /^[\w ]*?\b_*version_* *(?:: *\w+ *)?= *["'`]v?\d/i;

const mostPerBlock = 12;
const mostRivals = 6;

export function isTestFile(path: string): boolean {
  const isMaterial = /(?:^|\/)(?:tests?|e2e|testdata|fixtures|__snapshots__)\//.test(path);
  return isMaterial || holdsTests(path) || languageOfPath(path)?.isTest(path) === true;
}

export const rulesFor = (path: string): MutationRules | null =>
  (languageOfPath(path) ?? languageFor('web')).mutation?.(path) ?? null;

/** A fault that only a type checker or a linter notices would end the build before any test has seen it. */
function unchecked(path: string, text: string): string {
  const { preamble } = rulesFor(path) ?? {};
  return preamble ? text.replace(/^(?:#!.*\n)?/, (shebang) => shebang + preamble) : text;
}

/** The text with its secrets, which a mutant has to keep if it is to run as the program does. */
async function textOf({ workspace }: Round, snapshot: Snapshot, path: string): Promise<string> {
  return plainText(new TextDecoder().decode((await workspace.bytes(snapshot, path)) ?? undefined));
}

function programPaths({ request: { snapshot, target } }: Round): string[] {
  return Object.keys(snapshot).filter((path) => path === target.entry || !isTestFile(path));
}

/** Mutants of the new and changed lines. Doubted lines come first, and every block has a turn before any has two. */
export async function mutantsOf(round: Round, doubted: Doubted[]): Promise<Mutant[]> {
  const { snapshot } = round.request;
  const turns: { mutant: Mutant; turn: number }[] = [];
  for (const path of programPaths(round).filter(
    (each) => round.after.has(each) && !/\.(?:config|min|d)\.\w+$/.test(each) && !(round.repo && isBeside(each)),
  )) {
    const rules = rulesFor(path);
    if (!rules) continue;
    const text = await textOf(round, snapshot, path);
    const lines = (whole: string): { text: string }[] => whole.split('\n').map((line) => ({ text: line }));
    const old = matchLines(lines(await textOf(round, round.request.challenge?.generated ?? {}, path)), lines(text));
    const counts = new Map<number, number>();
    const isDoubted = (line: number): boolean => doubted.some((one) => one.path === path && one.line === line);
    const isNew = lines(text).map((line, at) => old[at] === undefined && !givesVersion.test(line.text));
    const mutations = (await mutationsOf(text, rules)).filter(({ line }) => isNew[line - 1]);
    for (const { start, end, text: put, empties, ...mutation } of mutations.sort(
      (a, b) => Number(isDoubted(b.line)) - Number(isDoubted(a.line)),
    )) {
      const turn = counts.get(mutation.block) ?? 0;
      counts.set(mutation.block, turn + 1);
      const edits = (): Edits => new Map([[path, unchecked(path, text.slice(0, start) + put + text.slice(end))]]);
      const rank = isDoubted(mutation.line) ? -1 : turn + (mutation.aside ? mostPerBlock : 0);
      if (turn < mostPerBlock * (mutation.block === 0 ? 3 : 1) || rank < 0)
        turns.push({
          mutant: {
            ...mutation,
            path,
            edits,
            isCoarse: empties || put === rules.words?.no || put === rules.words?.yes,
            ...(empties && { cut: { start, end, text: put, whole: text } }),
          },
          turn: rank,
        });
    }
  }
  return turns.sort((a, b) => a.turn - b.turn).map(({ mutant }) => mutant);
}

/** Many faults at once: the functions of the whole program do nothing, and then those of each third of it. */
export function sweepsOf(mutants: Mutant[]): Mutant[] {
  const cuts = mutants
    .flatMap(({ path = '', line = 0, block, cut }) => (block && cut ? [{ path, line, ...cut }] : []))
    .sort((a, b) => a.path.localeCompare(b.path) || a.start - b.start);
  // A statement that holds others, such as one that registers a handler, stays for their sake.
  const inner = cuts.filter((cut, at) => cuts[at + 1]?.path !== cut.path || (cuts[at + 1]?.start ?? 0) >= cut.end);
  const third = Math.ceil(inner.length / 3);
  const groups = inner.length < 6 ? [] : [inner, ...[0, 1, 2].map((at) => inner.slice(at * third, (at + 1) * third))];
  return groups.map((group) => ({
    fault: `with ${group.length} statements dropped at once`,
    edits() {
      const texts = new Map<string, string>();
      for (const { path, start, end, text, whole } of group.toReversed()) {
        const old = texts.get(path) ?? whole;
        texts.set(path, old.slice(0, start) + text + old.slice(end));
      }
      return new Map([...texts].map(([path, text]) => [path, unchecked(path, text)]));
    },
  }));
}

/** Whether there was a program before. Where there was none, every test fails without the change. */
export const hasOldCode = ({ repo, before }: Round): boolean =>
  Boolean(repo) && [...before.keys()].some((path) => !isTestFile(path) && (rulesFor(path) || kindOf(path) === 'code'));

/** The project with the change taken out, and its new tests left in. Null if only tests have changed. */
export async function withoutChange(round: Round): Promise<Mutant | null> {
  const edits: Edits = new Map();
  for (const path of programPaths(round)) {
    const testsFrom = rulesFor(path)?.testsFrom;
    const [, ...tests] = testsFrom ? (await textOf(round, round.request.snapshot, path)).split(testsFrom) : [];
    const code = testsFrom && tests.length > 0 && (await textOf(round, {}, path)).split(testsFrom)[0];
    edits.set(path, code ? code + tests.join('') : await round.workspace.bytes({}, path));
  }
  return edits.size > 0
    ? { fault: round.repo ? 'without the change' : 'without the program', isOldCode: true, edits: () => edits }
    : null;
}

/** The other samples, and the program with the runner-up in place of a doubted token, where that still parses. */
export async function rivalsOf(round: Round, samples: Snapshot[], doubted: Doubted[]): Promise<Mutant[]> {
  const { snapshot } = round.request;
  const rivals: Mutant[] = [];
  for (const sample of samples) {
    const edits: Edits = new Map();
    for (const path of Object.keys({ ...snapshot, ...sample }).filter((each) => !isTestFile(each) && rulesFor(each)))
      if (snapshot[path]?.hash !== sample[path]?.hash) edits.set(path, await round.workspace.bytes(sample, path));
    if (edits.size > 0)
      rivals.push({ fault: 'another version of the program', rival: true, plausible: true, edits: () => edits });
  }
  for (const { path, line, start, end, alternatives } of doubted.filter((one) => !isTestFile(one.path))) {
    const lines = (await textOf(round, snapshot, path)).split('\n');
    const old = lines[line - 1] ?? '';
    for (const token of alternatives) {
      lines[line - 1] = old.slice(0, start) + token + old.slice(end);
      const text = lines.join('\n');
      if (!(await languageOfPath(path)?.parses(path, text))) continue;
      const fault = `\`${token.trim()}\` for \`${old.slice(start, end).trim()}\`, which the model nearly wrote`;
      rivals.push({ path, line, fault, rival: true, plausible: true, edits: () => new Map([[path, text]]) });
    }
  }
  return rivals.slice(0, mostRivals);
}
