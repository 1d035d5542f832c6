import type { Case } from './evidence.js';
import type { Target } from './task.js';

/** One thing that was asked for, in the words of whoever asked. */
export interface SpecPart {
  /** It stays the same through feedback and later requests, so the numbers may have gaps. */
  number: number;
  text: string;
  /** A behaviour needs a test. A matter of judgement, such as "a clean look", is for the Reviewer. */
  kind: 'behaviour' | 'judgement';
  /** An earlier request asked for it, and the project's own tests hold it. */
  earlier?: true;
  /** The titles of its tests, as the project's spec lists them. */
  tests: string[];
}

export interface SpecExample {
  /** Where it stands in the requirement. */
  quote: string;
  /** As a transcript or a doctest. */
  shown: string;
  case: Case;
  /** An earlier request gave it. */
  earlier?: true;
}

/** An example that is not run. */
export interface UncheckedExample {
  quote: string;
  reason: string;
  /** It gives no exact result to hold a program to, so it keeps nothing from being proven. */
  illustrates?: true;
}

/** What was asked for, so far. */
export interface Spec {
  /** `rule`: the sentences were split without a model, so a part may be mere background. */
  author: 'model' | 'rule';
  stack: Target;
  parts: SpecPart[];
  background: string[];
  examples: SpecExample[];
  unchecked: UncheckedExample[];
  /** What was decided where the requirement is silent. */
  assumptions: string[];
  /** What nobody was there to answer. */
  questions: string[];
  /** The parts and examples that a later word of this run took the place of. Their tests may change or go. */
  replaced: { was: string; by: string; tests: string[] }[];
  wantsImages: boolean;
  /** The words that ask for the project's tests to be changed. */
  changesTests?: string;
  /** It asks for no change in behaviour. */
  refactoring: boolean;
}
