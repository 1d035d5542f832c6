import type { Api } from '../../../toolchains/api.js';
import { languageFor } from '../../../toolchains/index.js';
import type { Query } from '../events.js';
import { namedIn, type Use, usesIn } from './symbols.js';
import { keywords } from './words.js';

export interface Doubt {
  language: string;
  requirement: string;
  code: string;
  /** Stretches of the code where the model was unsure, the most doubtful first. */
  spans: { text: string }[];
  /** What the failing check said. */
  failure?: string | undefined;
}

const maxSymbols = 6;
const maxWords = 32;

const lastPart = (symbol: string): string => symbol.slice(symbol.lastIndexOf('.') + 1);

/** A span may be part of a name, hold whole names, or lie among a call's arguments. */
function touchedBy(span: string, uses: Use[]): Use[] {
  const pieces = span
    .split('\n')
    .map((piece) => piece.trim())
    .filter((piece) => piece.length > 2);
  const inName = ({ written }: Use): boolean =>
    pieces.some((piece) => written.includes(piece) || piece.includes(written));
  return [...uses.filter(inName), ...uses.filter(({ line }) => pieces.some((piece) => line.includes(piece)))];
}

function symbolsOf({ language, requirement, code, spans, failure = '' }: Doubt, api: Api): string[] {
  const uses = usesIn(code, code, api);
  const imported = [...api.bindings(code).values()];
  const isRare = (symbol: string): boolean => !api.everyday.includes(symbol.split('.')[0] ?? '');
  const inFailure = new Set(failure.match(/[\w$]+/g));
  const accused = uses.filter(({ symbol }) => symbol.includes('.') && inFailure.has(lastPart(symbol)));
  const doubtful = [...accused, ...spans.flatMap(({ text }) => touchedBy(text, uses))].map(({ symbol }) => symbol);
  const symbols = [
    ...api.blamed(failure),
    ...doubtful.filter(isRare),
    ...namedIn(requirement, api),
    ...languageFor(language).requested(requirement),
    ...doubtful,
    ...uses.map(({ symbol }) => symbol).filter(isRare),
    ...imported.filter(isRare),
  ];
  return [...new Set(symbols)].slice(0, maxSymbols);
}

/** What to look up: what the failure blames, then what the model doubted, then what the task and the code rest on. */
export function buildQuery(doubt: Doubt): Query {
  const { language, requirement, failure = '' } = doubt;
  const api = languageFor(language).api;
  const symbols = api ? symbolsOf(doubt, api) : [];
  const [, errorType = '', complaint = ''] =
    [...failure.matchAll(/\b(\w{0,40}(?:Error|Exception)): (.*)/g)].at(-1) ?? [];
  // Without a library to name, the doubtful code is the only sign of what the model did not know.
  const doubted = symbols.length > 0 ? [] : keywords(doubt.spans.map(({ text }) => text).join(' ')).slice(0, 4);
  const words = [language, ...symbols.slice(0, 2), errorType, ...keywords(complaint).slice(0, 5), ...doubted];
  const text = [...new Set([...words, ...keywords(requirement)])].filter(Boolean).slice(0, maxWords).join(' ');
  return { language, text, symbols };
}
