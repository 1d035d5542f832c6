import { stripVTControlCharacters } from 'node:util';
import type { CheckResult } from '../../core/evidence.js';
import type { Box, BoxSetup, Exit } from '../../sandbox/sandbox.js';
import { readsArguments } from '../../toolchains/cases.js';
import type { Project } from '../../toolchains/language.js';
import { clip, limits, steady, trimTraceback, withoutNoise } from '../../toolchains/printed.js';
import { obstacleIn } from '../../toolchains/run-command.js';
import { type Bench, inBox } from '../bench.js';

export type Outcome = Pick<CheckResult, 'status' | 'detail' | 'errorType' | 'locations' | 'screenshot'> & {
  /** What the program printed. `inFreshBox` trims it and adds it to the detail. */
  said?: string;
};

/** Builds the program for these shell lines. Gives an outcome only if that fails. */
export async function unbuilt({ toolchain, project }: Bench, box: Box, lines: string[]): Promise<Outcome | undefined> {
  const exit = await toolchain.ready?.(box, project, lines);
  if (!exit) return undefined;
  const said = steady(exit.stdout + exit.stderr, [box.workDir]);
  const obstacle = obstacleIn(said);
  if (obstacle) return { status: 'not-run', detail: obstacle };
  return { status: 'fail', errorType: 'build-error', detail: `It does not build.\n${clip(withoutNoise(said))}` };
}

/** Runs `use` in a fresh box, and clears the outcome of that box's paths. */
export function inFreshBox(
  bench: Bench,
  use: (box: Box) => Promise<Outcome>,
  extra?: Partial<BoxSetup>,
): Promise<Outcome> {
  const work = async (box: Box): Promise<Outcome> => {
    const { said = '', ...outcome } = (await unbuilt(bench, box, [])) ?? (await use(box));
    const quoted = trimTraceback(steady(said, [box.workDir]));
    return { ...outcome, detail: `${steady(outcome.detail, [box.workDir])}\n${quoted}`.trimEnd() };
  };
  return inBox(bench, work, extra);
}

/** The end of a program's output, short enough for a prompt. */
export function lastLines(text: string, count = 15): string {
  const lines = stripVTControlCharacters(text.slice(-20_000)).split(/\r?\n/);
  const telling = lines.filter((line) => line.trim() && !/^\s+at .*\bnode:|^Node\.js v/.test(line));
  return telling
    .slice(-count)
    .map((line) => line.slice(0, 300))
    .join('\n');
}

/** Whether the project's own code, tests aside, holds the pattern. */
export function codeHas(project: Project, pattern: RegExp): boolean {
  return sources(project).some(([, text]) => pattern.test(text));
}

export function sources(project: Project): [path: string, text: string][] {
  const isTest = /(^|\/)(tests?\/|test_|conftest\.)|[._](test|spec)\.\w+$/;
  return [...project.files].filter(([path]) => /\.(py|[cm]?[jt]sx?|go|rs|java)$/.test(path) && !isTest.test(path));
}

/** Errors that come from what a box lacks, and so show nothing about the program. */
const boxLacks = [
  {
    what: 'the network',
    says: /Temporary failure in name resolution|Name or service not known|Network is unreachable|UnknownHostException|dial tcp: lookup |EAI_AGAIN|ENOTFOUND|ENETUNREACH/,
  },
  {
    what: 'a real terminal',
    says: /curses\.error: (setupterm|\w*cbreak|endwin|curs_set)|Inappropriate ioctl for device|setRawMode is not a function/,
  },
  { what: 'a display', says: /no display name and no \$DISPLAY/ },
];

/** A `not-run` outcome if the surroundings, not the program, are why it ended. */
export function blameSurroundings({ project }: Bench, exit: Exit): Outcome | null {
  const said = lastLines(exit.stderr, 30);
  const notRun = (detail: string): Outcome => ({ status: 'not-run', detail });
  if (/No module named '_tkinter'|libtk[\d.]*\.so|install the python3-tk/.test(said)) {
    return notRun('This Python has no Tk. Install it, for example with `sudo apt-get install python3-tk`.');
  }
  const absent = project.packages.filter(({ status }) => status === 'declined' || status === 'failed');
  if (absent.length > 0 && /No module named|Cannot find (module|package) '[^./]/.test(said)) {
    return notRun(`It needs packages that are not installed: ${absent.map(({ name }) => name).join(', ')}.`);
  }
  const lack = boxLacks.find(({ says }) => says.test(said));
  return lack ? notRun(`It needs ${lack.what}, which this check does not provide.`) : null;
}

/** `when` begins the sentence, such as "At start". */
export function failure(bench: Bench, exit: Exit, when: string): Outcome {
  const crash = bench.toolchain.crash(exit, bench.project);
  if (exit.limit) {
    const { errorType, detail } = limits[exit.limit];
    return { status: 'fail', errorType, detail: `${when}, the program reached a limit. ${detail}` };
  }
  const ending = exit.code === null ? 'was ended by a signal' : `exited with code ${exit.code}`;
  return {
    status: 'fail',
    detail: `${when}, the program ${crash ? `raised ${crash.errorType}` : ending}.`,
    said: exit.stderr.trim() ? exit.stderr : exit.stdout,
    errorType: 'error-exit',
    ...crash,
  };
}

export const readsInput =
  /\b(input|getpass|cmdloop|prompt|confirm)\s*\(|\bstdin\b|\b(fileinput|readline|inquirer|questionary)\b|\b(open|read|readFile|readFileSync|readSync)\(\s*0\b|Prompt\.ask|\bos\.Stdin\b|\bfmt\.Scan|\bSystem\.in\b/;

/** The code is wrong whatever it is given. */
export function isDefinite(errorType: string, stderr: string): boolean {
  const said = lastLines(stderr, 30);
  // Parsing an empty input as JSON, a number or an expression is a SyntaxError too.
  if (errorType === 'SyntaxError') return !/\bJSON\b|to a BigInt|File "<(string|unknown)>"|at eval /.test(said);
  return (
    /^(NameError|ReferenceError|ImportError|ModuleNotFoundError|IndentationError|TabError)$/.test(errorType) ||
    /MODULE_NOT_FOUND|ERR_REQUIRE_ESM|Assignment to constant|AttributeError: (partially initialized )?module /.test(
      said,
    )
  );
}

/** What a bare start withheld, besides standard input, that would explain this error. Null if nothing would. */
export function withheld({ project, toolchain, requirement }: Bench, exit: Exit): string | null {
  const crash = toolchain.crash(exit, project);
  if (crash && isDefinite(crash.errorType, exit.stderr)) return null;
  const said = lastLines(crash ? exit.stderr : `${exit.stdout}\n${exit.stderr}`, 30);
  if (!crash && /^\s*usage\b|\bargument/im.test(said)) return 'arguments';

  const variable = requirement.match(/\b[A-Z][A-Z\d_]{2,60}\b/g)?.find((name) => said.includes(name));
  if (variable && /environment|\benv\b/i.test(requirement) && codeHas(project, /\b(environ|getenv|process\.env)\b/)) {
    return `the environment variable ${variable}`;
  }
  const missing = /(?:No such file or directory: |ENOENT: no such file or directory, \w+ )'([^'\n]+)'/.exec(said)?.[1];
  if (missing || /not found|not exist|no such file|(cannot|could not|unable to) (open|read|find)/i.test(said)) {
    const name = missing?.split('/').at(-1);
    if (name && requirement.includes(name)) return `the file ${name}`;
    if (/\b(read|load|pars|open|input|given)[^\n]{0,80}(\bfiles?\b|\w\.(txt|csv|json|log)\b)/i.test(requirement)) {
      return 'an input file';
    }
  }
  if (codeHas(project, readsArguments) && !precedesArguments(project, crash?.locations ?? [])) return 'arguments';
  return null;
}

/** The error came from a top-level line of the entry file, above the first look at the arguments. */
function precedesArguments(project: Project, locations: { path: string; line: number }[]): boolean {
  const [where, ...callers] = locations;
  if (!where || callers.length > 0 || where.path !== project.entry) return false;
  if (sources(project).some(([path, text]) => path !== project.entry && readsArguments.test(text))) return false;
  const above = (project.files.get(project.entry) ?? '').split('\n').slice(0, where.line);
  return /^\S/.test(above.at(-1) ?? '') && !above.some((line) => readsArguments.test(line));
}
