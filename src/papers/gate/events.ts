import type { EffectRecord } from '../../core/events.js';

declare module '../../core/events.js' {
  interface AddedEvents {
    lookup: EffectRecord<'lookup', Passage[]> & { query: Query };
    /** `key` is that of the reply that was scored. */
    gate: { type: 'gate'; key: string } & GateDecision;
  }
}

/** What the gate wants to know. */
export interface Query {
  language: string;
  /** A few words for a search engine. */
  text: string;
  /** Library names to read up on, the most doubtful first, such as `calendar.monthrange` or `zlib`. */
  symbols: string[];
}

/** A short piece of reference material. */
export interface Passage {
  source: 'library' | 'docs' | 'web' | 'experience';
  title: string;
  text: string;
  /** A URL or a file. */
  location?: string;
}

/** `calibrated` compares u with the threshold. The others exist for the ablation. */
export const gateModes = ['calibrated', 'always', 'never', 'random'] as const;
export type GateMode = (typeof gateModes)[number];

export interface GateDecision {
  /** The name of the step, by which thresholds are kept. */
  subtask: string;
  mode: GateMode;
  estimator: string;
  /** Null: the reply is unmeasured. */
  u: number | null;
  threshold: number;
  /** `let-through`: the gate did not fire. The rest say what came of looking up and asking again. */
  outcome: 'let-through' | 'nothing-found' | 'kept-first' | 'kept-second';
  query?: Query;
  /** The titles of the passages that the model was shown. */
  sources?: string[];
}
