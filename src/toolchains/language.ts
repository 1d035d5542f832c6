import type { Case, CaseStep, PackageStatus } from '../core/evidence.js';
import type { Report } from '../core/result.js';
import type { Files } from '../core/snapshot.js';
import type { ProgramKind, Target } from '../core/task.js';
import type { Box, BoxSetup, Exit, Sandbox } from '../sandbox/sandbox.js';
import type { Api } from './api.js';
import type { CaseSetting } from './cases.js';
import type { Failure } from './failures.js';
import type { MutationRules } from './mutation.js';

export interface Problem {
  path: string;
  line: number;
  message: string;
  /** Such as `SyntaxError` or `NameError`. */
  errorType: string;
}

export interface Project {
  /** A host folder with the snapshot checked out. */
  dir: string;
  files: Files;
  entry: string;
  /** The installed third-party packages that it may use. */
  packages: PackageStatus[];
  /** The user's own folder, whose installed dependencies it may read. Absent for a new project. */
  live?: string | undefined;
}

export interface TestOutcome {
  /** Stable across candidates: the file and the test's name. */
  id: string;
  file: string;
  /** Empty where the outcome is that of the whole file. */
  name: string;
  status: 'pass' | 'fail' | 'not-run';
  detail: string;
  /** Where in the box a browser test left a PNG of its end. */
  screenshot?: string;
}

/** The ways in which a requirement gives a command its input. */
export interface Inputs {
  arguments: boolean;
  stdin: boolean;
}

/** A line of a doctest, with the value that it shows. */
export interface ShownCall {
  code: string;
  result?: string;
}

/** Words for the prompts. */
export interface Guide {
  /** A few short sentences on input and output. A small model does whatever they mention, so they name only the inputs in use. */
  rules(kind: ProgramKind, inputs: Inputs): string[];
  /** The first code of a reply that is begun for a weak model, such as an import. */
  opening(kind: ProgramKind, inputs: Inputs): string;
  /** How the Tester names and writes test files. */
  tests: string;
  /** What takes their place in a project of a certain make, such as a generator's. */
  ofProject?(files: Files, hasTools: boolean): { rules?: string[]; tests: string } | undefined;
}

/** One of a project's own checks, as a shell line that is run in `dir`. */
export interface Command {
  dir: string;
  /** `format` rewrites the changed files, and is no check. */
  checks: 'build' | 'types' | 'tests' | 'lint' | 'hooks' | 'format';
  line: string;
  /** The title of its language, where another has such a command in the same folder. */
  language?: string;
}

/** The lines that ran, by path. Nothing is known of a file that is absent. */
export type Coverage = Map<string, Set<number>>;

/** What a test runner itself reported. */
export interface Reported {
  tests: TestOutcome[];
  /** It reached its own end. */
  complete: boolean;
  coverage?: Coverage;
}

/** In a box's working folder, for what watches a command. */
export const watchFolder = '.surefoot-tests';

export interface Watching {
  box: Box;
  project: Project;
  command: Command;
  /** An empty folder of the box for this one command, directly under the working folder. */
  folder: string;
  coverage: boolean;
}

/** What makes a runner write its report: a changed line, or variables that reach it through any script. */
export interface Watch {
  line?: string;
  env?: Record<string, string>;
  /** Null if none of this ecosystem's runners started. */
  read(output: string): Promise<Reported | null>;
}

/** Variables under which any command notes the lines that it runs. */
export interface Trace {
  env: Record<string, string>;
  read(): Promise<Coverage>;
}

/** Where a toolchain fetches or compiles what it keeps in its cache. */
export interface Site {
  sandbox: Sandbox;
  signal?: AbortSignal | undefined;
}

/**
 * How an ecosystem's projects are laid out and checked. A unit is a folder with a manifest of its own, and so with its
 * own checks. The project's root, `.`, always counts as one, since a script needs no manifest.
 */
export interface Units {
  /** The paths of the files that belong to such a unit. */
  sources: RegExp;
  manifests: string[];
  /** A file that holds tests, as against their helpers and settings. */
  holdsTests(path: string): boolean;
  /** `changed` are the unit's own changed files that exist. */
  commands(files: Files, dir: string, changed: string[]): Partial<Record<Command['checks'], string | false>>;
  /** Called before every test command, the user's too. Null if it cannot start a runner of this ecosystem. */
  watch?(watching: Watching): Promise<Watch | null>;
  trace?(box: Box, project: Project, folder: string): Promise<Trace>;
  /** The output of a check that examined no file. */
  idle?: RegExp;
  /** What the machine lacks, with its cure, if this output of a failed command shows that. */
  obstacle?(output: string): string | undefined;
  /** These units, and those that use them. */
  dependents?(files: Files, dirs: string[]): string[];
  /** Shell lines that must run before any of the project's commands. */
  prelude?(files: Files, workDir: string): string[];
  /** Runs one test file as the project would. `dirs` are the units around it. Null where `Toolchain.test` serves. */
  commandForFile?(files: Files, dirs: string[], path: string): Omit<Command, 'checks'> | null;
  /** Where a new test of `source` goes, given the project's most similar test, and how it is written. */
  newTest?(files: Files, dirs: string[], source: string, sample?: string): NewTest;
  /** The failing tests in the output of a runner that gave no report. */
  failures?(lines: string[]): Failure[];
}

export interface Typed {
  launcher: string;
  builder: string;
  /** Captures the program's own exit code from the standard error of a launcher that ends with another. */
  exitCode?: RegExp;
}

export interface NewTest {
  folder: string;
  name(topic: string): string;
  guide?: string;
}

/** A box's set-up, with the search paths that lead into its copy of the project. */
export interface Environment extends BoxSetup {
  /** For a command in `cwd`: variables such as PYTHONPATH, each with the project's folders that go first in it. */
  searched?(cwd: string): Record<string, string[]>;
  /** Stands between the open box and its user, to spare it work that an earlier box has done. */
  around?(box: Box): Box;
}

/** A new project as its generator left it. */
export interface Scaffold extends Pick<Target, 'entry'>, Partial<Pick<Target, 'language' | 'kind'>> {
  files: Files;
}

export interface Installed {
  packages: PackageStatus[];
  /** The manifests and lock files that changed. */
  files: Files;
}

/** Everything that is particular to one language. None of these members runs a program. */
export interface Language {
  name: string;
  title: string;
  aliases: string[];
  /** The first is the usual one. */
  extensions: string[];
  /** A pattern for its name in prose, where that is more than its title. */
  spelling?: string;
  /** A global pattern for the libraries whose mention settles the language. */
  libraries?: RegExp;
  /** The tag of its fenced code blocks. */
  tag: string;
  /** The tags that a model may put on its files, by their extensions. Both are lists with spaces. */
  tags?: Record<string, string>;
  /** Surefoot knows its tools. Any other language is only written. */
  checked: boolean;
  /** Its entry file is run as it is, by the first word of `Toolchain.start`. */
  interpreted?: boolean;
  /** For a compiled language, patterns of the commands that people type: to start the program, and only to build it. */
  typed?: Typed;
  /** The entry that such a command in the text implies. */
  entryIn?(text: string): string | undefined;
  units?: Units;
  api?: Api;
  /** Where a program starts unless the requirement says otherwise. */
  entry: string;
  guide: Guide;
  isSource(path: string): boolean;
  /** Test files and test settings. */
  isTest(path: string): boolean;
  /** False only if the text is known not to parse. */
  parses(path: string, text: string): Promise<boolean>;
  /** The file's interface: imports, constants, classes and signatures, without bodies. */
  outline(path: string, text: string): Promise<string>;
  /** The text with what can be corrected without a model, such as a forgotten standard import. */
  mend?(text: string): Promise<string>;
  /** How faults are made in this file, to challenge its tests. */
  mutation?(path: string): MutationRules | null;
  placeholders(files: Files): Promise<Problem[]>;
  /** Registry names of the third-party packages that the code needs, sorted; never a standard or a local module. */
  dependencies(files: Files): Promise<string[]>;
  /** The names of the packages that the project's manifests list. */
  declared?(files: Files): Promise<string[]>;
  /** Whether a new project's manifest is its own by now. Until then `manifest` makes it. By default it always is. */
  isManaged?(files: Files): boolean;
  /** What an install writes beside the manifest, and a delivered project with packages must have. */
  lockFile?: string;
  /**
   * What `Toolchain.scaffold` would fetch for this target; null if it has no generator. `needed`: even a weak model
   * cannot do without. `optional`: the program can be written and checked without these packages.
   */
  scaffolds?(
    target: Target,
    requirement: string,
  ): { packages: string[]; framework?: string; language?: string; needed?: boolean; optional?: boolean } | null;
  /** The packages that a requirement asks for by name, such as a framework. */
  requested(requirement: string): string[];
  /** What the code shows the program to be; null for a terminal program. */
  kindOf(files: Files): Promise<'window' | 'server' | 'page' | null>;
  /** The dependency file and the like, made from what the code really imports. */
  manifest(files: Files, entry: string, packages: PackageStatus[]): Promise<Files>;
  /** The files to change so that the project's own command runs these new ones too, if it does not find them itself. */
  withTests?(files: Files, added: string[]): Files;
  /** Ordinary test files that run these cases, so that the delivered project carries its checks. */
  caseTests(cases: Case[], entry: string, setting: CaseSetting): Files;
  /** A command that prints the calls' results, with all that the file at `path` exports in scope. */
  callStep?(calls: ShownCall[], path: string | undefined): CaseStep | null;
  /** A test file with the named tests marked as skipped, or commented out whole if none is left or one name is empty. */
  skipTests?(path: string, text: string, reasons: Map<string, string>): Promise<string>;
  /** A test file from which a trace learns more, though not all that ran, such as the lines of the page that it drives. */
  tracedTests?(text: string): string;
  /** What a user types in the delivered folder. `run` has no arguments, such as `python3 main.py`. */
  commands(files: Files, entry: string, packages: PackageStatus[]): Report['commands'];
  /** Finds the interpreter, or throws a `setup` error that says how to get it. */
  toolchain(cacheDir: string): Promise<Toolchain>;
}

/** A language's tools on this machine. The project's code runs only in the box that is passed in. */
export interface Toolchain {
  /** Such as `Python 3.11.7`. */
  description: string;
  scaffold?(target: Target, site: Site): Promise<Scaffold>;
  /**
   * Fetches packages into a cache, in a box of their own, and lists them in the project's manifest and lock file.
   * A project without files gets none. Consent is the caller's concern.
   */
  install(names: string[], project: Project, site: Site): Promise<Installed>;
  /** What an existing project needs installed: those of the names, and of its declared packages, that the user's folder lacks. */
  lacking?(names: string[], live: string, files: Files): string[];
  /** What a box needs so that the commands people type (`python`, `python3`, `node`) work, with the project's packages. */
  boxSetup(project: Project, site: Site): Promise<Environment>;
  /** Starts what the first check would otherwise wait for. A failure is left for that check to report. */
  warm?(): void;
  /** Definite errors only. Null where there is no checker. */
  staticErrors(project: Project): Promise<Problem[] | null>;
  /** Builds in a box what `start` and these shell lines need, outside their time limit. Gives the exit if that fails. */
  ready?(box: Box, project: Project, lines: string[]): Promise<Exit | undefined>;
  /** The command that starts the program; null where there is none, as for a page. */
  start(project: Project): string[] | null;
  /** The uncaught error in a program's output, if there is one, with the project's own frames innermost first. */
  crash(exit: Exit, project: Project): { errorType: string; locations: { path: string; line: number }[] } | null;
  test(box: Box, project: Project, testFiles: string[]): Promise<TestOutcome[]>;
  close(): Promise<void>;
}
