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
  /** Checks that the Tester took back. They are no longer run or counted. */
  withdrawn: (Pick<Check, 'id' | 'title' | 'file' | 'test'> & { reason: string })[];
}

export interface PackageStatus {
  name: string;
  /** `declined`: no consent. `unknown`: the registry has no such package. `failed`: it exists but did not install. */
  status: 'installed' | 'declined' | 'unknown' | 'failed';
  version?: string;
  detail?: string;
}

export interface CheckRequest {
  target: Target;
  snapshot: Snapshot;
  suite: Suite;
  /** What became of each third-party package that the snapshot needs. */
  packages: PackageStatus[];
  /** In an existing project: run this one test file and nothing else. */
  only?: string;
}

export interface CheckResult extends Check {
  status: 'pass' | 'fail' | 'not-run';
  /** It compares behaviour with an expected result, so a pass is proof of something. */
  compares: boolean;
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
}

export interface Evidence {
  /** `hashValue` of the snapshot and of the suite that were checked. */
  snapshot: Hash;
  suite: Hash;
  results: CheckResult[];
}

export type Verdict = 'passed' | 'unproven' | 'failed';

/** One thing that the requirement asks for. */
export interface Part {
  text: string;
  /** `unassessed`: neither a check nor a review could tell. */
  status: 'confirmed' | 'untested' | 'missing' | 'unassessed';
  /** The ids of the passing checks that confirm it. */
  checks: string[];
}

/** What a review said of the part with this number (from 1). Checks count only if they really pass. */
export interface PartClaim {
  part: number;
  present: boolean;
  checks: string[];
}
