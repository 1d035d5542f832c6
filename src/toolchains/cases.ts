import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import type { Case, CaseStep } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { ProgramKind } from '../core/task.js';
import { isJson } from '../core/text.js';

/** What decides how cases are run and compared, so that the delivered tests judge as the checks did. */
export interface CaseSetting {
  requirement: string;
  kind: ProgramKind;
  files: Files;
}

export const readsArguments =
  /\bargv\b|\b(argparse|optparse|parseArgs|commander|yargs|docopt)\b|(import|from) (click|typer|fire)\b|\bos\.Args\b|\bflag\.Parse\(|\b(cobra|clap|picocli)\b|\benv::args|String(\[\]|\.\.\.) (?<args>\w+)\)[\s\S]*\b\k<args>\b/;
export const demandsPortVariable = /environ\[["']PORT["']\]|(getenv|environ\.get)\(["']PORT["']\)(?!\s*or\b)/;

/** The names that examples give this machine, as a pattern. */
export const loopback = String.raw`(?:localhost|127\.0\.0\.1|0\.0\.0\.0)`;
/** Where a request goes: what leads up to the host, and its port. After a colon, it is a header's or a field's value. */
const address = new RegExp(String.raw`((?<![:,])\s['"]?(?:http://)?)${loopback}(?::(\d+))?(?=[/?'"\s|;&>)]|$)`, 'g');
const layoutMatters =
  /\b(?:indent\w*|pretty\w*|compact\w*|minif\w+|sort\w* (?:the |its )?keys|keys (?:\w+ )?sorted)\b/i;
export const dataFile = /\.(?:db|sqlite3?|json|csv|txt|log|dat|pickle|pkl)$/;

/** The requirement speaks of JSON and not of its layout. */
export function acceptsEqualJson(requirement: string): boolean {
  return /\bJSON\b/.test(requirement) && !layoutMatters.test(requirement);
}

export function isRequest({ command }: CaseStep): boolean {
  return /\bcurl /.test(command) && command.search(address) >= 0;
}

/** The port that a request is shown with. */
export function shownPort({ command }: CaseStep): string | undefined {
  return [...command.matchAll(address)][0]?.[2];
}

/** A step's command with a request sent to `port`, which the delivered tests fill in when they run. */
export function portable(step: CaseStep, port: number | '{port}' = '{port}'): string {
  return isRequest(step) ? step.command.replace(address, `$1localhost:${port}`) : step.command;
}

/** The shell line that starts the server for a request. */
function serverLine(start: string, request: CaseStep, files: Files): string {
  const port = shownPort(request) ?? '8000';
  const has = (pattern: RegExp): boolean => [...files.values()].some((text) => pattern.test(text));
  const line = has(demandsPortVariable) ? `PORT=${port} ${start}` : start;
  return has(readsArguments) ? `${line} || ${line} ${has(/--port\b/) ? '--port ' : ''}${port}` : line;
}

/** What is typed to a step: its input, or else what its command pipes in. */
const typedIn = ({ stdin, command }: CaseStep): string => stdin ?? command.replace(/\\n|['"]/g, '\n');

/** The cases as data, and at `path` a copy of the language's runner, which reads them. `start` starts the program. */
export function caseFiles(path: string, runner: URL, cases: Case[], start: string, setting: CaseSetting): Files {
  const stepData = (step: CaseStep): object => ({
    ...step,
    command: portable(step),
    ...(step.stdout && (isRequest(step) || acceptsEqualJson(setting.requirement)) && { json: true }),
    ...(step.stdout && setting.kind === 'interactive' && { inOrder: amongPrompts(step.stdout, typedIn(step)) }),
  });
  const names = [...setting.files.keys()].map((each) => posix.basename(each));
  const data = {
    stored: dataFile.source,
    delivered: [...new Set(names.filter((name) => dataFile.test(name)))],
    cases: cases.map(({ source, title, files, steps }, index) => {
      const request = steps.find(isRequest);
      const name = `${source === 'example' ? 'example' : 'case'}_${index + 1}`;
      const server = request && serverLine(start, request, setting.files);
      return { name, title, files, server, steps: steps.map(stepData) };
    }),
  };
  return new Map([
    [path, readFileSync(runner, 'utf8')],
    [posix.join(path, '../cases.json'), `${JSON.stringify(data, null, 2)}\n`],
  ]);
}

interface CaseData {
  cases: { name: string; title: string; steps: CaseStep[] }[];
}

export function holdsCases(path: string, text: string): boolean {
  return (
    posix.basename(path) === 'cases.json' &&
    isJson(text) &&
    Array.isArray(JSON.parse(text)?.cases) &&
    text.includes('"stored"')
  );
}

/** Takes out the cases with these titles, and each example that is not one of `examples` any more. */
export function withoutCases(
  text: string,
  titles: string[],
  examples: Case[],
): { rest: string; taken: CaseData['cases'] } {
  const data: CaseData = JSON.parse(text);
  const gist = ({ title, steps }: Pick<Case, 'title' | 'steps'>): string =>
    JSON.stringify([title, steps.map(({ stdout, exit }) => [stdout, exit])]);
  const standing = new Set(examples.map(gist));
  const taken = data.cases.filter((one) =>
    one.name.startsWith('example') ? !standing.has(gist(one)) : titles.includes(one.title),
  );
  return {
    rest: `${JSON.stringify({ ...data, cases: data.cases.filter((one) => !taken.includes(one)) }, null, 2)}\n`,
    taken,
  };
}

/** A project's cases with newer ones. An example that is there already takes that one's place and name. */
export function joinCases(text: string, newer: string): string {
  const data: CaseData = JSON.parse(text);
  let last = Math.max(0, ...data.cases.map(({ name }) => Number(/\d+$/.exec(name)?.[0] ?? 0)));
  for (const one of (JSON.parse(newer) as CaseData).cases) {
    const old = data.cases.find(({ name, title }) => name.startsWith('example') && title === one.title);
    if (old) data.cases[data.cases.indexOf(old)] = { ...one, name: old.name };
    else data.cases.push({ ...one, name: one.name.replace(/\d+$/, `${++last}`) });
  }
  return `${JSON.stringify(data, null, 2)}\n`;
}

interface Leniency {
  /** Equal JSON values are equal, however they are laid out. */
  json: boolean;
  /** Prompts and menus may stand around the expected lines. */
  prompts: boolean;
}

export function linesOf(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines.slice(0, lines.findLastIndex(Boolean) + 1);
}

export function outputMatches(shown: string, printed: string, stdin: string, { json, prompts }: Leniency): boolean {
  // An example is copied from a terminal, where colour codes cannot be seen.
  const [expected, got] = [stripVTControlCharacters(shown), stripVTControlCharacters(printed)];
  return (
    isDeepStrictEqual(linesOf(expected), linesOf(got)) ||
    (json && sameJson(expected, got)) ||
    (prompts && holdsInOrder(`${linesOf(got).join('\n')}\n`, amongPrompts(shown, stdin)))
  );
}

export function sameJson(expected: string, got: string): boolean {
  // Past 15 digits, different numbers parse to the same double.
  const longNumbers = (text: string): string[] => (text.match(/\d{16,}/g) ?? []).sort();
  try {
    return isDeepStrictEqual([JSON.parse(expected), longNumbers(expected)], [JSON.parse(got), longNumbers(got)]);
  } catch {
    return false;
  }
}

/**
 * A pattern for each expected line, in a form that every runner's regular expressions take. Piped input is not echoed,
 * so an answer follows its prompt on the same line. A line must be whole: from a line's start or a prompt to its end.
 */
function amongPrompts(shown: string, stdin: string): string[] {
  const lines = linesOf(stripVTControlCharacters(shown)).filter(Boolean);
  return lines.map((line, index) => {
    const isEcho = (input: string): boolean =>
      line.endsWith(` ${input}`) && /[:?>]$/.test(line.slice(0, -input.length - 1));
    const echo = linesOf(stdin).find(isEcho);
    // A last line is a result: `Total: 3` is not met by `Total: 5` just because 3 was typed.
    const asked = echo ? line.slice(0, -echo.length - 1) + (index + 1 < lines.length ? '' : '\n') : line;
    const forms = [`${line}\n`, ...(/[:?>]\n?$/.test(asked) ? [asked] : [])];
    const literals = forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    return String.raw`(?:^|(?<=[\n:?>)\]])|(?<=[:?>)\]] ))(?:${literals.join('|')})`;
  });
}

function holdsInOrder(text: string, patterns: string[]): boolean {
  let position = 0;
  for (const source of patterns) {
    const pattern = Object.assign(new RegExp(source, 'g'), { lastIndex: position });
    if (!pattern.test(text)) return false;
    position = pattern.lastIndex;
  }
  return position > 0;
}
