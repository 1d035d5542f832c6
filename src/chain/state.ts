import type { Case, CheckResult, Evidence, PackageStatus, PartClaim, Suite } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Focus } from '../core/repository.js';
import type { Finding, Refused, ReviewFinding } from '../core/result.js';
import type { Revision, Snapshot } from '../core/snapshot.js';
import type { Spec } from '../core/spec.js';
import type { Target, Task } from '../core/task.js';
import type { Halt } from '../core/tools.js';
import { emptySpec, extend, plainWord } from '../spec/spec.js';
import { languageFor } from '../toolchains/index.js';

export interface Review {
  approved: boolean;
  findings: Finding[];
  claims: PartClaim[];
  /** The code has changed since. */
  stale: boolean;
}

/** One version of the program, with what is known of it. */
export interface Candidate {
  snapshot: Snapshot;
  /** The accepted revisions that led to it, oldest first. */
  history: Revision[];
  /** Null until it is checked, and again when it or the suite changes. */
  evidence: Evidence | null;
  packages: PackageStatus[];
  review: Review | null;
  refused?: Refused[];
  /** What its writer said at the end of each turn of work. */
  summaries?: string[];
  /** The first commit subject that its writer gave. */
  subject?: string;
  /** Of the reply that last changed it; null if unmeasured. */
  uncertainty: number | null;
}

/** What one sample did with the trials. */
export interface Vote {
  candidate: Candidate;
  results: CheckResult[];
}

/** Inputs whose outputs nobody knows yet, and the samples that have been run on them. */
export interface Poll {
  trials: Case[];
  votes: Vote[];
  /** The inputs are variations of the examples', and become no tests. */
  onExamples?: true;
}

/** All that one step hands to the next. It is JSON, and the journal stores it after every step. */
export interface State {
  target: Target;
  /** Long-term memory: each discussion's solution, under the step's name. */
  notes: Record<string, string>;
  /** What the person has said since the requirement. */
  feedback: string[];
  /** Read it with `specOf`. */
  spec?: Spec;
  /** The latest word, if no model has read it yet, and the spec before it. */
  unread?: { text: string; earlier: Spec };
  working: Candidate;
  best: Candidate | null;
  suite: Suite;
  /** The failing tests that the Tester has looked at again and stands by. */
  upheld: string[];
  /** What the Tester says that each of those shows, in plain words. */
  explained?: Record<string, string>;
  /** What the Tester says that it could not test. */
  untested?: string[];
  documents: Snapshot;
  /** How many rounds running have left the code as it was. */
  unchanged: number;
  /** Why the last change came to nothing, so that the next try differs. */
  setback: string;
  /** Set once a role can go no further without a person. No step runs after that. */
  halted?: Halt;
  /** Open until two samples agree, or enough have voted. */
  poll?: Poll;
  /** The best sample meets the examples, but too few others that do so agree with it. Absent if none were compared. */
  isAlone?: boolean;
  /** Earlier versions that passed every check too. */
  rivals?: Snapshot[];
  /** The project as its generator left it. */
  generated?: Snapshot;
  /** The behaviours that the challenge found no test to confirm, in words for the Tester. */
  gaps?: string;
  /** The questions that the Tester found the requirement to leave open. */
  unsettleable?: string[];
  /** In an existing project: the files that matter, the likeliest first. */
  focus?: Focus[];
  /** In the review of somebody's change: the findings so far, and the files that a reviewer has read. */
  critique?: { findings: ReviewFinding[]; read: string[] };
}

export function initialState(target: Target, examples: Case[]): State {
  return {
    target,
    notes: {},
    feedback: [],
    working: { snapshot: {}, history: [], evidence: null, packages: [], review: null, uncertainty: null },
    best: null,
    suite: { cases: examples, files: {}, withdrawn: [] },
    upheld: [],
    documents: {},
    unchanged: 0,
    setback: '',
  };
}

/** Candidates compare only under one version of the suite, so a change to it voids their evidence. */
export function withSuite(state: State, suite: Suite): State {
  const working = { ...state.working, evidence: null };
  return { ...state, suite, working, best: state.best && { ...state.best, evidence: null } };
}

export function sameCode(a: { snapshot: Snapshot }, b: { snapshot: Snapshot } | null): boolean {
  return b !== null && hashValue(a.snapshot) === hashValue(b.snapshot);
}

/** The spec so far. The state of a run that an earlier release began has none, but has its examples in the suite. */
export function specOf({ spec: kept, target }: State, { requirement, languageStated }: Task): Spec {
  const spec = kept ?? extend(emptySpec(target), plainWord(requirement, emptySpec(target), target));
  // A design talk or a scaffold may have settled the stack since.
  const language = `No language is named, so it is written in ${languageFor(target.language).title}.`;
  const isGuess = !languageStated && spec.author === 'rule';
  return { ...spec, stack: target, assumptions: [...new Set([...(isGuess ? [language] : []), ...spec.assumptions])] };
}

/** Only the user's own words unlock the project's tests, never those of an issue. */
export function asksForTestChanges({ spec }: State, { repo, quoted }: Task): boolean {
  return repo !== undefined && (repo.editTests || (!quoted && spec?.changesTests !== undefined));
}

/** The tests of what a later word has replaced have to change with it. The spec may not list them all, as for an assumption. */
export function mayEditTests(state: State, task: Task): boolean {
  const { replaced = [], parts = [] } = state.spec ?? {};
  const hasPast = task.after !== undefined || parts.some(({ earlier }) => earlier);
  const outdates = !task.quoted && replaced.some(({ tests }) => hasPast || tests.length > 0);
  return asksForTestChanges(state, task) || (task.repo !== undefined && outdates);
}
