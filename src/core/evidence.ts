import type { Hash } from './hash.js';
import type { Snapshot } from './snapshot.js';
import type { Target } from './task.js';

/** In order of authority: candidates are compared source by source. */
export const checkSources = ['user', 'example', 'static', 'probe', 'tester'] as const;
export type CheckSource = (typeof checkSources)[number];

export type CheckKind =
  | ('program' | 'syntax' | 'errors' | 'placeholders' | 'packages' | 'framework' | 'images' | 'start')
  /** The project's own build, type check, linters and tests, and the test command that the user gave. */
  | ('build' | 'types' | 'lint' | 'suite' | 'command')
  /** A transcript, and one whose expected output is what two samples printed. */
  | ('case' | 'agreed')
  /** A test in a file of the Tester's, and one that the Programmer wrote beside the code. */
  | ('test' | 'own-test');

export interface Check {
  /** A name that is the same for every candidate. Compare it and show it, but read nothing out of it. */
  id: string;
  kind: CheckKind;
  source: CheckSource;
  title: string;
  /** The file that holds the test, and its name there. A result for a whole file has no name. */
  file?: string;
  test?: string;
  /** The numbers of the requirement's parts that its author says it tests. */
  parts?: number[];
}

/** A black-box check: shell lines run in order in one fresh copy of the project. */
export interface Case {
  /** Stable for the same content, such as `example:1` or `case:3fa9c1`. */
  id: string;
  source: 'example' | 'tester';
  title: string;
  /** The numbers of the requirement's parts that its author says it tests. */
  parts?: number[];
  /** Nobody stated its output: two samples printed it. */
  agreed?: true;
  /** It is the answer to a question of the challenge. */
  answers?: true;
  /** For calls of existing code: a command that only loads it. If that fails with or without the change, the case cannot be run. */
  loadedBy?: string;
  /** It stands in a report of a fault, so if the code meets it already, it is taken to show that fault. */
  mayShowFault?: true;
  /** Put in the working folder first. */
  files: Record<string, string>;
  steps: CaseStep[];
}

export interface CaseStep {
  command: string;
  stdin?: string;
  /** Compared without trailing spaces and trailing empty lines. Absent: not compared. */
  stdout?: string;
  /** Absent: any exit that is not a crash. */
  exit?: number;
}

/** Everything that judges a candidate besides the built-in checks. The Programmer cannot change it. */
export interface Suite {
  cases: Case[];
  /** The Tester's test files, laid over the candidate for each check. */
  files: Snapshot;
  /** The spec lets the project's own tests be changed, whatever was known at the start. */
  editTests?: true;
  /** The titles of the project's tests that held only what a later word has replaced. They may go. */
  outdated?: string[];
  /** Checks that the Tester took back. They are no longer run or counted. */
  withdrawn: (Pick<Check, 'id' | 'title' | 'file' | 'test'> & { reason: string })[];
}

export interface PackageStatus {
  name: string;
  /** `declined`: no consent. `unknown`: the registry has no such package. `failed`: it exists but did not install. */
  status: 'installed' | 'declined' | 'unknown' | 'failed';
  version?: string;
  detail?: string;
  /** Whose package it is, if not the target's language's. */
  language?: string;
}

export interface CheckRequest {
  target: Target;
  snapshot: Snapshot;
  suite: Suite;
  /** What became of each third-party package that the snapshot needs. */
  packages: PackageStatus[];
  /** In an existing project: run this one test file and nothing else. */
  only?: string;
  /** Afterwards, challenge the checks. */
  challenge?: ChallengeRequest;
}

/** A token that the model was unsure of: its columns, and what it nearly wrote there. */
export interface Doubted {
  path: string;
  line: number;
  start: number;
  end: number;
  alternatives: string[];
}

export interface ChallengeRequest {
  /** The failing tests that a capable Tester stands by. */
  upheld?: string[];
  /** Behaviour is to stay, so the checks should pass without the change too. */
  refactoring?: boolean;
  /** Other versions of the program. */
  rivals: Snapshot[];
  /** The least sure first. */
  doubted: Doubted[];
  /** What a generator wrote, whose lines are no more new than a base's. */
  generated?: Snapshot;
}

/** An input on which the program and a survivor differ, and which no check settles. */
export interface Question {
  /** The same for the same survivor, whatever the input. */
  id: string;
  text: string;
  /** Shell lines. */
  input: string;
  /** What the program prints, and what the survivor does. */
  answers: [string, string];
  /** Where the survivor differs, and how. */
  path?: string;
  line?: number;
  fault?: string;
  /** The input, ready to become a test. */
  trial?: Case;
  /** The survivor, if it could take the program's place. */
  rival?: Snapshot;
}

/** What came of putting faults into the new and changed lines. */
export interface Challenge {
  tried: number;
  caught: number;
  /** `letsThrough`: the fault only drops a refusal of bad input. */
  survivors: { path: string; line: number; fault: string; letsThrough?: true }[];
  /** Bodies and branches in which no fault was caught: no check gets there, none notices, or the time ran out. */
  unchecked: { path: string; line: number; why: 'unreached' | 'unnoticed' | 'untried' }[];
  /** The tests of every part met the faults nearest to them, so more time would not confirm another. */
  aimedAtAll?: true;
  /** Every check passes without the change too. */
  passesWithout?: true;
  /** The program prints the same whatever it is given. */
  ignoresInput?: true;
  questions: Question[];
}

/** The faults that are tried first are those that a check is likeliest to catch, so "all of them" would then flatter. */
export function wasCutShort({ caught, tried, unchecked }: Omit<Challenge, 'questions'>): boolean {
  return caught === tried && unchecked.some(({ why }) => why === 'untried');
}

/** What a change does to one of the project's tests, or to a whole file. */
export interface Weakening {
  path: string;
  test?: string;
  how: 'deleted' | 'skipped' | 'loosened' | 'switched off' | 'run differently';
}

export interface CheckResult extends Check {
  status: 'pass' | 'fail' | 'not-run';
  /** It compares behaviour with an expected result, so a pass may prove something. */
  compares: boolean;
  /** The fault on which it was seen to fail. Without one, its pass confirms nothing. `shared`: it stops other parts too. */
  caught?: { fault: string; path?: string; line?: number; shared?: true };
  /** The project's tests that somebody else's change keeps from running, as their runner tells. */
  lost?: Weakening[];
  /** It gave two results on the same code, so it counts as not run. */
  flaky?: true;
  /** Short and exact, free of temporary paths and timings: people and prompts both read it. */
  detail: string;
  /** Where a failure points, likeliest first. */
  locations?: { path: string; line: number }[];
  /** Such as `NameError`, `wrong-output`, `timeout` or `placeholder`. */
  errorType?: string;
  /** What a case's program printed, so that samples can be compared with one another. */
  output?: string;
  /** A PNG in the blob store. */
  screenshot?: Hash;
  /** Of the project's tests: those in the files that its spec names. Absent where the runner names none. */
  tests?: { file: string; name: string; status: CheckResult['status'] }[];
}

export interface Evidence {
  /** `hashValue` of the snapshot and of the suite that were checked. */
  snapshot: Hash;
  suite: Hash;
  results: CheckResult[];
  challenge?: Challenge;
}

export type Verdict = 'passed' | 'unproven' | 'failed';

/** One thing that the requirement asks for. */
export interface Part {
  /** Its number in the spec. Absent from the report of an earlier release. */
  number?: number;
  text: string;
  /**
   * `untested`: it seems to be there, but no check confirms it. `missing`: the Reviewer said so, or its commands and
   * messages are nowhere in the code. `unassessed`: neither a check nor a review could tell.
   */
  status: 'confirmed' | 'untested' | 'missing' | 'unassessed';
  /** The ids of the passing checks that confirm it. */
  checks: string[];
  /** The ids of those that are meant to test it, and do not confirm it. */
  unconfirming?: string[];
}

/** A behaviour that an earlier request asked for, with what its tests say after this change. */
export interface EarlierPart {
  number: number;
  text: string;
  /** `unchecked`: it has no test, or one was not run. */
  status: 'holds' | 'broken' | 'unchecked';
  tests: Pick<CheckResult, 'title' | 'status'>[];
}

/** What a review said of the part with this number (from 1). Checks count only if they really pass. */
export interface PartClaim {
  part: number;
  present: boolean;
  checks: string[];
}
