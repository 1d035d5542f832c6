import type { Target } from '../core/task.js';
import { asText, withoutTrailingBlanks } from './blocks.js';
import { exercises } from './shell.js';

/** A command as typed, and the lines shown under it. */
export interface Entry {
  command: string;
  stdin?: string;
  output: string[];
}

const dollar = /^(?:\([\w.-]+\) )?(?:\[[^\]]{1,60}\]|[\w.-]+@[\w.-]+[: ][^$]{0,60}|~[\w/.-]* ?)?\$ +(?=\S)/;
/** These also begin quotations and a program's own output, so they count only where one of them runs the program. */
const otherPrompts = [/^(?:[\w.-]+@[\w.-]+ \S+ )?% +/, /^[❯➜λ] +/, /^(?:PS ?)?(?:[A-Z]:\\[^>]{0,80})?> */];
const maxCommands = 200;
const hereDocument = /(?<!<)<<(?!<)-? ?(['"]?)(\w+)\1/;

export function promptOf(lines: string[], target: Target): RegExp | undefined {
  const runs = (prompt: RegExp): boolean =>
    lines.some((line) => prompt.test(line) && exercises(line.replace(prompt, ''), target));
  return lines.some((line) => dollar.test(line)) ? dollar : otherPrompts.find(runs);
}

/** Reads the commands in these lines. What comes before the first prompt is left out. */
export function readEntries(lines: string[], prompt: RegExp): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (!prompt.test(line)) {
      entries.at(-1)?.output.push(line);
      continue;
    }
    if (entries.length === maxCommands) break;
    let command = line.replace(prompt, '').trimEnd();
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
