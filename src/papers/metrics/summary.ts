import { cosine, unpackVector } from '../embeddings/index.js';
import { type Mean, meanOf, shareOf } from '../statistics.js';
import type { ProjectScore } from './score.js';

export interface Quality {
  c: Mean;
  e: Mean;
  /** Q as ChatDev's table has it. */
  productOfMeans: number | null;
  /** Q as UA-ChatDev's appears to be. */
  meanOfProducts: Mean;
}

export interface MetricsSummary {
  n: number;
  /** The embedding model. K is comparable only under the same one. */
  embedder: string | null;
  published: Quality;
  strict: Quality;
  k: Mean;
  /** K between each program and the other tasks' requirements: what unrelated code scores. `n` counts pairs. */
  kFloor: Mean;
  files: Mean;
  lines: Mean;
}

export function summariseScores(scores: ProjectScore[]): MetricsSummary {
  const embedders = [...new Set(scores.flatMap(({ vectors }) => vectors?.embedder ?? []))];
  // Cosines from different models cannot be averaged.
  const kOf = (score: ProjectScore): number | null => (embedders.length > 1 ? null : score.k);
  const k = meanOf(scores.map(kOf));
  const quality = (rules: 'published' | 'strict'): Quality => {
    const c = meanOf(scores.map((score) => score[rules].c.value));
    const e = meanOf(scores.map((score) => score[rules].e.value));
    const products = scores.map((score) => product(score[rules].c.value, score[rules].e.value, kOf(score)));
    return { c, e, productOfMeans: product(c.mean, e.mean, k.mean), meanOfProducts: meanOf(products) };
  };
  return {
    n: scores.length,
    embedder: embedders.join(', ') || null,
    published: quality('published'),
    strict: quality('strict'),
    k,
    kFloor: mismatchedK(embedders.length > 1 ? [] : scores),
    files: meanOf(scores.map(({ files }) => files)),
    lines: meanOf(scores.map(({ lines }) => lines)),
  };
}

function product(c: number | null, e: number | null, k: number | null): number | null {
  return c === null || e === null || k === null ? null : c * e * k;
}

/** The mean over every mismatched pair, in linear time: a sum of dot products is a dot product with a sum. */
function mismatchedK(scores: ProjectScore[]): Mean {
  const all = scores.flatMap(({ vectors }) => vectors ?? []);
  const requirements = new Set(all.map(({ requirement }) => requirement));
  let total: number[] = [];
  for (const packed of requirements) total = unpackVector(packed).map((value, index) => value + (total[index] ?? 0));
  let sum = 0;
  let n = 0;
  for (const { requirement, code } of all) {
    if (code === null) continue;
    sum += cosine(unpackVector(code), total) - cosine(unpackVector(code), unpackVector(requirement));
    n += requirements.size - 1;
  }
  return { mean: n > 0 ? sum / n : null, n };
}

export const qualityHeadings = ['C', 'E', 'K', 'K floor', 'Q, product of means', 'Q, mean of products'];

const decimal = (value: number | null): string => value?.toFixed(3) ?? 'not run';

/** The cells under `qualityHeadings`. C and E have their 95% interval. A mean over fewer projects than were scored says how many. */
export function qualityCells(summary: MetricsSummary, rules: 'published' | 'strict'): string[] {
  const { c, e, productOfMeans, meanOfProducts } = summary[rules];
  const cell = ({ mean, n }: Mean): string => decimal(mean) + (n > 0 && n < summary.n ? ` (n = ${n})` : '');
  const rate = (mark: Mean): string => {
    const { low, high } = shareOf(Math.round((mark.mean ?? 0) * mark.n), mark.n);
    return low === null || high === null ? cell(mark) : `${cell(mark)} (${low.toFixed(2)}-${high.toFixed(2)})`;
  };
  const floor = summary.kFloor.mean?.toFixed(3) ?? 'no pairs';
  return [rate(c), rate(e), cell(summary.k), floor, decimal(productOfMeans), cell(meanOfProducts)];
}

export function embedderNote(embedders: (string | null)[]): string {
  const names = [...new Set(embedders.filter(Boolean))].join(', ');
  return names
    ? `K is a cosine under ${names}, and cannot be compared with K under another model. Its floor is the K of each program against the other tasks' requirements.`
    : 'K and Q were not measured, because no embedding model was used.';
}
