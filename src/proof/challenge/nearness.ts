import type { Case, CheckResult } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { partsOf } from '../parts.js';
import { testsIn } from '../weakened.js';
import type { Mutant } from './mutants.js';

const linesAround = 2;

/** What a title or a sentence may share with any code. */
const keywords =
  /^(?:and|not|for|the|with|from|new|let|try|def|else|case|while|retur|print|true|false|none|null|this|self|const|funct|defau|break|conti|impor|excep|catch|throw|raise|await|async|part|test)$/;

/** Stems, so that "pauses" in a title meets `paused` in the code. */
const wordsOf = (text: string): Set<string> =>
  new Set(text.match(/\p{Lu}?\p{Ll}{2,}|\p{Lu}{3,}|\d{2,}/gu)?.map((word) => word.toLowerCase().slice(0, 5)));

export function bodyOf({ file = '', test = '' }: CheckResult, sources: Files): string {
  return [...testsIn(sources.get(file) ?? '')].flatMap(([own, text]) => (test.endsWith(own) ? text : [])).join('\n');
}

/** Ranks the mutants by the rare words that the lines around them share with a text. A coarse fault may only crash, so the kinds take turns. */
export function nearestTo(
  after: Files,
  mutants: Mutant[],
): (text: string, coarse: boolean, weight: (mutant: Mutant) => number) => Mutant[] {
  const placed = mutants.map((mutant) => {
    const { path = '', line = 1 } = mutant;
    const lines = (after.get(path) ?? '').split('\n');
    const around = lines.slice(Math.max(0, line - 1 - linesAround), line + linesAround).join('\n');
    return { mutant, own: wordsOf(lines[line - 1] ?? ''), around: wordsOf(around) };
  });
  const counts = new Map<string, number>();
  for (const { around } of placed) for (const word of around) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (text, coarse, weight) => {
    const words = wordsOf(text);
    const shared = (some: Set<string>): number =>
      [...some].reduce(
        (sum, word) => sum + (words.has(word) ? Math.log(placed.length / (counts.get(word) ?? 1)) : 0),
        0,
      );
    const scored = placed.map(({ mutant, own, around }) => ({
      mutant,
      score:
        weight(mutant) *
        (1 + shared(own) + shared(around)) *
        (mutant.isCoarse === coarse ? 1 : 0.25) *
        (coarse && !mutant.block ? 0.25 : 1),
    }));
    return scored.sort((a, b) => b.score - a.score).map(({ mutant }) => mutant);
  };
}

/**
 * The faults in each part's own code, the likeliest to be noticed first. A line is a part's own if it, or the head of its
 * block, has a word that only that part's checks say, in a title or in what they type and expect.
 */
export function ownCode(
  after: Files,
  mutants: Mutant[],
  results: CheckResult[],
  cases: Case[],
  sources: Files,
): Map<number, Mutant[]> {
  const said = results
    .filter((one) => partsOf(one).length > 0)
    .map((one) => {
      const steps = cases.find(({ id }) => id === one.id)?.steps ?? [];
      const used = steps.flatMap(({ command, stdin, stdout }) => [command, stdin, stdout]);
      const body = bodyOf(one, sources);
      const quoted = body.match(/(["'`]).*?\1|\w+(?=\()/g) ?? [];
      return { parts: partsOf(one), words: wordsOf([one.test ?? one.title, ...used, ...quoted].join('\n')) };
    });
  const placed = mutants
    .filter(({ aside }) => !aside)
    .map((mutant) => {
      const { path = '', line = 0, block = 0 } = mutant;
      const lines = (after.get(path) ?? '').split('\n');
      return { mutant, words: wordsOf([lines[line - 1], lines[block - 2]].join('\n')) };
    });
  return new Map(
    [...new Set(said.flatMap(({ parts }) => parts))].map((part) => {
      const wordsWhere = (isOwn: boolean): string[] =>
        said.flatMap(({ parts, words }) => (parts.includes(part) === isOwn ? [...words] : []));
      const others = new Set(wordsWhere(false));
      const own = [...new Set(wordsWhere(true))].filter((word) => !others.has(word) && !keywords.test(word));
      const scored = placed.map(({ mutant, words }) => ({
        mutant,
        score: own.filter((word) => words.has(word)).length * (mutant.isCoarse ? 3 : 1),
      }));
      const found = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
      return [part, found.map(({ mutant }) => mutant)];
    }),
  );
}
