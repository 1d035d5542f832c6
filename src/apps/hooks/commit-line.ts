import { resolve } from 'node:path';

/** A git command that changes the index. */
interface Staging {
  dir: string;
  args: string[];
}

export interface PlannedCommit {
  dir: string;
  /** What the same line stages on its way to the commit. */
  staging: Staging[];
}

const token = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()"'\\])+|[;&|()\n]/gs;
const hereDocument = /(<<-? ?['"]?([A-Za-z_]\w{0,40})\b[^\n]{0,500})(?=\n).*?(?:\n\t*\2(?=\n|\)|$)|$)/gs;
const takesValue =
  /^(?:-[a-zA-Z]*[mFCct]|--(?:message|file|author|date|fixup|squash|trailer|reuse-message|cleanup|template)|\d?[<>]+)$/;
const plainAddFlag = /^(?:-[Auf]+|--all|--update|--force|--)$/;
const longestLine = 100_000;

/** Reads a shell line far enough to tell whether it commits, where, and what. It runs nothing. */
export function plannedCommit(line: string, cwd: string): PlannedCommit | null {
  let here = cwd;
  const staging: Staging[] = [];
  for (const words of commandsIn(line.slice(0, longestLine))) {
    while (/^(?:\w+=|(?:command|env|time|then|do|if|[{!])$)/.test(words[0] ?? '')) words.shift();
    const program = words.shift() ?? '';
    if (program === 'cd') here = resolve(here, words[0] ?? '.');
    if (!/(?:^|\/)git$/.test(program)) continue;
    let dir = here;
    while (words[0]?.startsWith('-')) {
      const flag = words.shift();
      if (flag === '-C') dir = resolve(dir, words.shift() ?? '.');
      else if (flag === '-c') words.shift();
    }
    const [verb, ...args] = words;
    if (verb === 'add' && args.every((arg) => !arg.startsWith('-') || plainAddFlag.test(arg)))
      staging.push({ dir, args: ['add', ...args.filter((arg) => !/^\d?[<>]/.test(arg))] });
    if (verb !== 'commit') continue;
    const own = args.filter((_, index) => !takesValue.test(args[index - 1] ?? ''));
    if (own.some((arg) => /^(?:--dry-run|--help|-h)$/.test(arg))) continue;
    const paths = own.filter((arg) => !/^(?:-|\d?[<>])/.test(arg));
    if (paths.length > 0 || own.some((arg) => /^(?:--all$|-[nqsv]*a)/.test(arg)))
      staging.push({ dir, args: ['add', '--update', '--', ...paths] });
    return { dir, staging };
  }
  return null;
}

function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [word] of line.replace(hereDocument, '$1').replaceAll('\\\n', ' ').matchAll(token)) {
    if (/^[;&|()\n]$/.test(word)) commands.push([]);
    else commands.at(-1)?.push(word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'));
  }
  return commands;
}
