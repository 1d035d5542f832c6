import { parse } from 'shell-quote';
import type { CaseStep } from '../core/evidence.js';
import type { Target } from '../core/task.js';
import { loopback } from '../toolchains/cases.js';
import { languageFor } from '../toolchains/index.js';

/** One simple command of a shell line. */
export interface Call {
  words: string[];
  /** The files of `<` and of `>` or `>>`. */
  reads: string[];
  writes: string[];
  /** The command whose output is piped in. */
  from?: Call;
  /** The word of `<<<`. */
  hereString?: string;
}

const maxCommandLength = 10_000;
const launchers = /^(?:python[\d.]*|py|node|npx|tsx|ts-node|deno|bun|ruby|perl|php|lua|bash|sh|java|go|Rscript)$/;
const loopbackUrl = new RegExp(String.raw`^(?:https?://)?${loopback}(?::\d+)?(?:[/?]|$)`);

/** The simple commands in a shell line; none if it is too long or does not parse. Variables stay as written. */
export function callsOf(command: string): Call[] {
  if (command.length > maxCommandLength) return [];
  let tokens: ReturnType<typeof parse>;
  try {
    tokens = parse(command.replaceAll('\\\n', ' ').replace(/ \d?>&\d| 2> ?\S+/g, ''), (name) => `$${name}`);
  } catch {
    return [];
  }
  let call: Call = { words: [], reads: [], writes: [] };
  const calls = [call];
  let redirect = '';
  for (const token of tokens) {
    const word = typeof token === 'string' ? token : 'pattern' in token ? token.pattern : undefined;
    if (word !== undefined) {
      if (redirect === '<<<') call.hereString = word;
      else if (redirect === '<') call.reads.push(word);
      else if (redirect.startsWith('>')) call.writes.push(word);
      else if (!redirect && (call.words.length > 0 || !/^\w+=/.test(word))) call.words.push(word);
      redirect = '';
    } else if (typeof token === 'object' && 'op' in token) {
      if (/^[<>]/.test(token.op)) redirect += token.op;
      else {
        call = { words: [], reads: [], writes: [], ...(token.op === '|' && { from: call }) };
        calls.push(call);
      }
    }
  }
  return calls.filter(({ words }) => words.length > 0);
}

/** The arguments that this call gives the program, or null if it runs something else. */
export function programArguments({ words }: Call, { entry, language }: Target): string[] | null {
  const { typed } = languageFor(language);
  const start = typed && new RegExp(`^(?:${typed.launcher})(?= |$)`).exec(words.join(' '))?.[0];
  if (start) return words.slice(start.split(' ').length);
  if (words[0] === 'npm' && words[1] === 'start') return words.slice(2).filter((word) => word !== '--');
  const module = entry.replace(/(?:\/__main__)?\.py$/, '').replaceAll('/', '.');
  const at = words.findIndex(
    (word, index) => word === entry || word === `./${entry}` || (word === module && words[index - 1] === '-m'),
  );
  const launched = at === 0 || (at > 0 && at <= 3 && launchers.test(words[0] ?? ''));
  return launched && !words.slice(0, at).some((word) => /^(?:pytest|unittest|--test)$/.test(word))
    ? words.slice(at + 1)
    : null;
}

/** The call only compiles the program, which the checks do themselves. */
export function isBuild({ words }: Call, { language }: Target): boolean {
  const { typed } = languageFor(language);
  return typed !== undefined && new RegExp(`^(?:${typed.builder})$`).test(words.join(' '));
}

export function isRequest({ words }: Call): boolean {
  return words[0] === 'curl' && words.some((word) => loopbackUrl.test(word));
}

/** The line runs the program, or sends it a request. */
export function exercises(command: string, target: Target): boolean {
  return callsOf(command).some((call) => isRequest(call) || programArguments(call, target) !== null);
}

/** The line that starts the program, such as `python3 main.py`. */
export function launchLine({ language, entry }: Target): string | undefined {
  return languageFor(language).commands(new Map([[entry, '']]), entry, []).run;
}

/** `./main.py`, `main.py` and `py main.py` name the program, but only work on the writer's own machine. */
export function withLauncher(command: string, target: Target): string {
  const entry = target.entry.replace(/[^\w/]/g, '\\$&');
  const bare = new RegExp(`(^|[|;&] ?)(?:(?:py|python\\d\\.\\d+) )?(?:\\./)?${entry}(?= |$)`, 'g');
  return command.replace(bare, (whole, before: string) => {
    const launch = launchLine(target);
    return launch ? before + launch : whole;
  });
}

/** What a pipe, redirect or here-string feeds this call, where that can be told without running anything. */
export function fedText(call: Call, files: Record<string, string>, stdin: string | undefined): string | undefined {
  if (call.hereString !== undefined) return call.hereString;
  if (call.reads[0]) return files[call.reads[0]];
  if (!call.from) return stdin ?? '';
  const [tool, ...rest] = call.from.words;
  if (tool === 'cat') return rest.length === 0 ? stdin : rest.map((name) => files[name] ?? name).join('');
  if (tool !== 'echo' && tool !== 'printf') return undefined;
  return rest
    .filter((word) => !/^-[en]+$/.test(word))
    .join(' ')
    .replaceAll('\\n', '\n');
}

/** The step gives the program something on standard input. */
export function isFed({ command, stdin }: Pick<CaseStep, 'command' | 'stdin'>, target: Target): boolean {
  const fed = callsOf(command).some(
    (call) => programArguments(call, target) && (call.from || call.reads.length > 0 || call.hereString !== undefined),
  );
  return fed || stdin !== undefined;
}

/** What was typed at the terminal stands among the output, where the two cannot be told apart. */
export function showsTyping(step: CaseStep, target: Target): boolean {
  const args = callsOf(step.command)
    .map((call) => programArguments(call, target))
    .find(Boolean);
  if (!args || isFed(step, target)) return false;
  const lines = (step.stdout ?? '').split('\n').map((line) => line.slice(0, 200));
  if (target.kind === 'interactive') return args.length === 0 || lines.some((line) => /[:?>] \S/.test(line));
  return lines.some(
    (line) => /^(?:please )?(?:enter|type)\b.*: \S/i.test(line) || (args.length === 0 && /\? \S/.test(line)),
  );
}
