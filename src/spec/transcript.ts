import type { Case, CaseStep } from '../core/evidence.js';
import type { Target } from '../core/task.js';
import { asText, withoutTrailingBlanks } from './blocks.js';
import { type Call, callsOf, exercises, isBuild, isRequest, programArguments, withLauncher } from './shell.js';

/** A command as typed, and the lines shown under it. */
export interface Entry {
  command: string;
  stdin?: string;
  output: string[];
}

const place = String.raw`(?:\([\w.-]+\) )?(?:\[[^\]]{1,60}\]|[\w.-]+@[\w.-]+[: ][^$#]{0,60}|~[\w/.-]* ?|\w*sh-[\d.]+)`;
const ohMyZsh = String.raw`➜ {2}\S+(?: git:\(\S+\))?(?: ✗)?`;
const windows = String.raw`(?:\([\w.-]+\) )?(?:PS[^>]{0,200}|[A-Z]:\\[^>]{0,200})`;
const dollar = new RegExp(String.raw`^(?:(?:${place}|\([\w.-]+\) )?\$|root@[\w.-]+:\S*#) +(?=\S)`);
/** A pasted session often ends in the prompt for the next command. */
const idlePrompt = new RegExp(`^(?:(?:${place})?[$%]|${place}#|[❯➜λ]|${ohMyZsh}|${windows}>) *$`);
/** These also begin quotations and a program's own output, so they count only where one of them runs the program. */
const otherPrompts = [
  /^(?:[\w.-]+@[\w.-]+ \S+ )?% +/,
  /^[❯➜λ] +(?=(?:python|node|\.\/))/,
  new RegExp(`^(?:${ohMyZsh}|[❯λ]) +`),
  new RegExp(`^(?:${windows})?> *`),
];
const maxCommands = 200;
const hereDocument = /(?<!<)<<(?!<)-? ?(['"]?)(\w+)\1/;

export function promptOf(lines: string[], target: Target): RegExp | undefined {
  const runs = (prompt: RegExp): boolean =>
    lines.some((line) => prompt.test(line) && exercises(typedAfter(prompt, line), target));
  return lines.some((line) => dollar.test(line)) ? dollar : otherPrompts.find(runs);
}

/** The command after a prompt, with Windows' spelling of the program made the usual one. */
function typedAfter(prompt: RegExp, line: string): string {
  return line
    .replace(prompt, '')
    .replace(/(?<=^| )\.\\(?=\w)/g, '')
    .replace(/^(\w+)\.exe /, '$1 ')
    .trimEnd();
}

/** Reads the commands in these lines. What comes before the first prompt is left out. */
export function readEntries(lines: string[], prompt: RegExp): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (idlePrompt.test(line) && entries.length > 0 && (line.trim().length > 1 || !lines[at + 1]?.trim())) continue;
    if (!prompt.test(line)) {
      entries.at(-1)?.output.push(line);
      continue;
    }
    if (entries.length === maxCommands) break;
    let command = typedAfter(prompt, line);
    for (let more = 0; more < 50 && continues(command) && at + 1 < lines.length; more++) {
      command += `\n${(lines[++at] ?? '').replace(/^> ?/, '')}`;
    }
    const marker = hereDocument.exec(command);
    if (!marker) {
      entries.push({ command, output: [] });
      continue;
    }
    const from = at + 1;
    do at++;
    while (at < lines.length && lines[at]?.replace(/^> ?/, '').trim() !== marker[2]);
    const continued = lines[at]?.startsWith('>');
    const body = asText(lines.slice(from, at).map((text) => (continued ? text.replace(/^> ?/, '') : text)));
    const feedsTheLine = !/[|;&]/.test(command.slice(0, marker.index)) && (marker[1] || !/[$`\\]/.test(body));
    const rest = `${command.slice(0, marker.index).trimEnd()}${command.slice(marker.index + marker[0].length)}`;
    entries.push(
      feedsTheLine
        ? { command: rest, stdin: body, output: [] }
        : { command: `${command}\n${body}${marker[2]}`, output: [] },
    );
  }
  // A comment set off by an empty line introduces the next command.
  return entries.map((entry, index) => {
    const { output } = entry;
    const introduces = index + 1 < entries.length && output.at(-1)?.startsWith('# ') && output.at(-2)?.trim() === '';
    return { ...entry, output: withoutTrailingBlanks(introduces ? output.slice(0, -1) : output) };
  });
}

/** The line ends in a backslash or a pipe, or inside quotes. */
function continues(command: string): boolean {
  let quote = '';
  for (let at = 0; at < command.length; at++) {
    const char = command[at];
    if (char === '\\' && quote !== "'") {
      if (++at === command.length) return true;
    } else if (char === quote) quote = '';
    else if (!quote && (char === '"' || char === "'")) quote = char;
    else if (!quote && char === '#' && command[at - 1] === ' ') return false;
  }
  return quote !== '' || command.endsWith('|');
}

export type Script = Pick<Case, 'files' | 'steps' | 'loadedBy'>;

export const dataFile =
  /^[\w./~-]+\.(?:txt|[ct]sv|jsonl?|ya?ml|toml|ini|conf|cfg|log|md|xml|html?|dat|db|sqlite3?|bin|zip|gz|tar|png|jpe?g|gif|pdf|xlsx?|docx?|wav|mp3|ics|srt|env|in|py|js)$/i;
const tools =
  /^(?:cat|echo|printf|head|tail|sort|uniq|wc|grep|cut|tr|sed|awk|seq|ls|diff|cmp|tee|touch|mkdir|rm|cp|mv|test|true|sleep|export|jq|python3?|node)$/;
const readers = /^(?:cat|head|tail|sort|wc|diff|cmp)$/;
const setUp = /^(?:(?:python3? -m )?pip3? install|npm (?:i|install|ci)\b|chmod \+x|source |python3? -m venv|#)/;
const safePath = /^(?!.*\.\.)\w[\w./-]*$/;

/** Turns a transcript into files and steps, or says why it cannot be run as shown. */
export function toScript(entries: Entry[], target: Target, shown: Record<string, string> = {}): Script | string {
  const files = { ...shown };
  const steps: CaseStep[] = [];
  const serves = entries.some(({ command }) => callsOf(command).some(isRequest));
  let exports = '';
  for (const entry of entries) {
    if (setUp.test(entry.command)) continue;
    if (/^export \w+=\S+$/.test(entry.command)) {
      exports += `${entry.command}; `;
      continue;
    }
    const last = steps.at(-1);
    if (/^echo "?\$\?"?$/.test(entry.command)) {
      if (last && /^\d{1,3}$/.test(entry.output[0]?.trim() ?? '')) last.exit = Number(entry.output[0]);
      continue;
    }
    const path = /^cat (?:\.\/)?(\S+)$/.exec(entry.command)?.[1];
    if (path && entry.stdin === undefined && isInput(path, steps, entries.slice(entries.indexOf(entry)), target)) {
      if (!safePath.test(path) || path === target.entry) return `it shows ${path}, which cannot be an input file`;
      if (isTemplateOutput(entry.output, '') && entry.output.some((line) => /^(?:\.\.\.|…)$/.test(line.trim()))) {
        return `it shows only a part of ${path}`;
      }
      if (steps.length === 0) files[path] = asText(entry.output);
      else steps.push({ command: `cat > ${path}`, stdin: asText(entry.output) });
      continue;
    }
    const [build, ...rest] = entry.command.split(' && ');
    const builds = callsOf(build ?? '').length === 1 && callsOf(build ?? '').every((call) => isBuild(call, target));
    if (builds && rest.length === 0) continue;
    const command = withLauncher(builds ? rest.join(' && ') : entry.command, target);
    const calls = callsOf(command);
    const runs = calls.some((call) => programArguments(call, target));
    // The checker starts a server itself.
    if (serves && !calls.some(isRequest) && (runs || /^(?:flask|uvicorn|npm run) /.test(command))) {
      const options = calls.flatMap((call) => programArguments(call, target) ?? []);
      if (options.every((word) => /^(?:\d+|-p|--port(?:=\d+)?)$/.test(word))) continue;
      return 'it starts the server with options, and only a plain start is supported';
    }
    const problem = problemWith(command, calls, target);
    if (problem) return problem;
    const step: CaseStep = { command: exports + command, ...(entry.stdin !== undefined && { stdin: entry.stdin }) };
    const given = [command, entry.stdin, ...Object.values(files)].join('\n');
    const showsHeaders = calls.some(
      (call) => isRequest(call) && call.words.some((word) => /^-[a-zA-Z]?[ivI]/.test(word)),
    );
    // A last line such as `# now the negative case` may be output, or a remark on the next command.
    const remark = entry !== entries.at(-1) && /^# (.+)/.exec(entry.output.at(-1) ?? '')?.[1];
    const unclear = (remark && !given.includes(remark)) || / (?:--help|-h)$/.test(command);
    const comparable =
      !showsHeaders && !unclear && !command.startsWith('ls -') && !isTemplateOutput(entry.output, given);
    if (entry.output.length > 0 && comparable) step.stdout = asText(entry.output);
    steps.push(step);
  }
  const first = steps.findIndex(({ command }) => exercises(command, target));
  if (first < 0) return 'it never runs the program';
  if (!expectsSomething(steps.slice(first))) return 'it expects nothing';
  return { files, steps };
}

export function expectsSomething(steps: CaseStep[]): boolean {
  return steps.some((step) => step.stdout !== undefined || step.exit !== undefined);
}

/** `cat f` shows an input if nothing has run yet, or if only a later command names the file. */
function isInput(path: string, before: CaseStep[], after: Entry[], target: Target): boolean {
  if (before.some(({ command }) => command.includes(path))) return false;
  const names = ({ command }: Entry): boolean => command.includes(path) && exercises(command, target);
  return !before.some(({ command }) => exercises(command, target)) || after.some(names);
}

function problemWith(command: string, calls: Call[], target: Target): string | undefined {
  const args = calls.flatMap((call) => programArguments(call, target) ?? (isRequest(call) ? call.words : []));
  const line = command.split('\n')[0] ?? '';
  if (isTemplateCommand(line, args)) return `\`${line}\` is a template, not a command`;
  const heads = command.includes('<<') ? callsOf(line) : calls;
  const foreign = heads.find(
    (call) => !isRequest(call) && !programArguments(call, target) && !tools.test(call.words[0] ?? ''),
  );
  if (foreign || heads.length === 0) {
    return exercises(command, target) ? `it needs \`${foreign?.words[0]}\`` : `\`${line}\` does not run the program`;
  }
  return undefined;
}

/** A file that a step reads although nothing shows or makes it, and it is not one of `present`. */
export function unshownFile(
  { files, steps }: Script,
  target: Target,
  present: Iterable<string> = [],
): string | undefined {
  const known = new Set([...Object.keys(files), ...present, ...(target.data ?? [])]);
  const exists = (name: string): boolean => {
    const path = name.replace(/^\.\/?/, '').replace(/\/$/, '');
    return [...known].some((file) => file === path || file.startsWith(path && `${path}/`));
  };
  let ran = false;
  for (const [index, step] of steps.entries()) {
    const printedLater = (name: string): boolean =>
      steps.slice(index + 1).some((next) => next.command === `cat ${name}`);
    for (const call of callsOf(step.command)) {
      const [tool = '', ...rest] = call.words;
      const args = programArguments(call, target);
      const named = (args ?? []).map((word) => word.replace(/^--[\w-]+=/, ''));
      const paths = named.filter((word) => dataFile.test(word) || /^(?:\.\/|~\/|\.$)|^[\w-]+\/$/.test(word));
      const outputs = paths.filter(
        (word) =>
          /^(?:-o|--out\w*)$/.test(named[named.indexOf(word) - 1] ?? '') ||
          (printedLater(word) && (paths.length === 1 || word !== paths[0])),
      );
      const read = [
        ...call.reads,
        ...paths.filter((word) => !outputs.includes(word) && !isMadeOf(step.stdout ?? '', word)),
        ...(!ran && readers.test(tool) ? rest.filter((word) => /^[a-z]/i.test(word)) : []),
        ...(isRequest(call) ? rest.flatMap((word) => /(?:^|=)@([\w./-]+)$/.exec(word)?.[1] ?? []) : []),
      ];
      const missing = read.find((name) => !exists(name) && name !== '/dev/null');
      if (missing) return missing;
      const made = /^(?:touch|mkdir|tee|cp|mv)$/.test(tool) ? rest : [];
      for (const name of [...call.writes, ...outputs, ...made]) known.add(name);
      ran ||= args !== null || isRequest(call);
    }
  }
  return undefined;
}

/** The output is the name itself in another form, so it was taken as text and not opened. */
function isMadeOf(output: string, name: string): boolean {
  const letters = (text: string): string => [...text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')].sort().join('');
  const stem = name.replace(/\.\w+$/, '');
  const isRewritten = /^\S+\n?$/.test(output) && output.includes(`${stem}.`);
  return isRewritten || (letters(output) !== '' && [name, stem].some((part) => letters(part) === letters(output)));
}

/** A command that people show for the sake of its own output, such as a listing of the project. */
export function isTool(command: string): boolean {
  const [first = ''] = command.split(' ');
  return tools.test(first) || setUp.test(command) || /^(?:git|tree|cd|pwd|npm|pytest|curl|which)$/.test(first);
}

const metavariable =
  /^(?:(?:FILE|FILENAME|PATH|DIR|DIRECTORY|FOLDER|NAME|ARGS?|INPUT|OUTPUT|TEXT|STRING|WORD|NUM|NUMBER|VALUE|KEY|ID|URL|PORT|DATE|COUNT|AMOUNT|COMMAND|OPTIONS?|PATTERN|SRC|DEST)\d?|[A-Z]+(?:_[A-Z]+)*_(?:FILE|PATH|DIR|NAME|ID)|YYYY-MM(?:-DD)?|HH:MM|arg\d|num\d|filename)$/;

/** The command shows a form, such as `main.py FILE` or `main.py <name> [options]`, and is not one to run. */
export function isTemplateCommand(command: string, args: string[]): boolean {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, "''");
  return (
    /<[A-Za-z][\w -]{0,40}(?<! )>|\[-{0,2}[A-Za-z][^\]]{0,40}\]|\{[A-Za-z_]+\}|\.\.\.|…/.test(unquoted) ||
    args.some((word) => metavariable.test(word) || /^<[a-z_ -]+>$/i.test(word)) ||
    (args.length > 0 && args.every((word) => /^[NXY]$/.test(word)))
  );
}

const elision = /^\s*[[(]?(?:\.\.\.|…)[\])]?\s*$|[ ,](?:\.\.\.|…)(?:$|[ ,\]}])|[[{]\.\.\.[\]}]|^\.\.\. |\betc\.$/;
const description =
  /^\s*(?:[([#] ?(?:prints?|shows?|outputs?|displays?|no output|nothing|opens?|exits?|and so on|some|the|an?|\d+ more)\b|(?:should|prints|outputs) )|\s(?:<-+|←|# ) ?[a-z]+ [a-z]/i;

/** The output is shortened, annotated or described. `input` is everything that the program was given. */
export function isTemplateOutput(lines: string[], input: string): boolean {
  const text = lines.join('\n');
  const slots = text.includes('</') ? [] : (text.match(/<[A-Za-z][\w -]{0,40}>|\{[a-z_]+\}|YYYY-MM|HH:MM/g) ?? []);
  return (
    slots.some((slot) => !input.includes(slot)) ||
    lines.some((line) => (elision.test(line) || description.test(line)) && !input.includes(line.trim()))
  );
}
