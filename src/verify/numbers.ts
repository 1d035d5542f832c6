import { splitBlocks } from './blocks.js';

const number = /(?<![\w.,-]|(?:python|node|node\.js|version|example) )\d+(?:\.\d+)?(?![\w-]|[.,]\d)/gi;
const illustration = /`[^`]*`|\b(?:for example|for instance|such as|e\.g\.).*?(?:[.)](?=\s)|$)/gi;

/** Code says "first", "pair" or "none" without a digit. */
const mostImplicit = 2;

/** The figures in a requirement's own words, such as a price or a limit. Those of its examples are left out. */
export function statedNumbers(requirement: string): number[] {
  const prose = splitBlocks(requirement)
    .filter(({ kind, lines }) => kind === 'text' && !lines.some((line) => line.startsWith('$ ')))
    .map(({ lines }) => lines.join(' ').replace(illustration, ' '));
  const values = (prose.join('\n').match(number) ?? []).map(Number);
  return [...new Set(values)].filter((value) => value > mostImplicit || !Number.isInteger(value));
}

/** How many of these figures the code holds. */
export function numbersUsed(stated: number[], code: string): number {
  const written = new Set(code.match(/\d+(?:\.\d+)?/g)?.map(Number));
  return stated.filter((value) => written.has(value)).length;
}
