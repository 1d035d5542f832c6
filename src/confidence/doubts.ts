import { type LineConfidence, weakest } from './lines.js';
import type { Alternative } from './spans.js';

export interface FileConfidence {
  path: string;
  /** The first is line 1. */
  lines: LineConfidence[];
}

/** A line worth a person's review. `start` and `end` are the columns of its least sure token. */
export interface Doubt {
  path: string;
  line: number;
  text: string;
  confidence: number;
  start: number;
  end: number;
  /** What the model nearly wrote in that token's place, best first. */
  alternatives: Alternative[];
}

export interface ConfidenceMap {
  /** The files that a model wrote or changed. */
  files: FileConfidence[];
  /** Whether any line has a confidence. */
  measured: boolean;
  /** The few lines most worth a review, the least sure first. */
  review: Doubt[];
}

const linesToReview = 5;
/** A line above this is not worth anyone's time, even if it is the least sure. */
const settled = 0.8;

export function confidenceMap(files: FileConfidence[]): ConfidenceMap {
  const measured = files.some(({ lines }) => lines.some(({ confidence }) => confidence !== null));
  const review = rankLines(files).filter(({ confidence }) => confidence < settled);
  return { files, measured, review: review.slice(0, linesToReview) };
}

/** Every measured line of code, the least sure first. */
export function rankLines(files: FileConfidence[]): Doubt[] {
  return files
    .flatMap(({ path, lines }) =>
      lines.flatMap(({ text, tokens, confidence }, index) => {
        const token = weakest(tokens);
        if (!token || confidence === null) return [];
        const { start, end, alternatives } = token;
        return [{ path, line: index + 1, text, confidence, start, end, alternatives }];
      }),
    )
    .sort((a, b) => a.confidence - b.confidence);
}
