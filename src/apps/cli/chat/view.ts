import type { RunResult, RunSummary, RunUsage } from '../../../core/result.js';
import { holdsTests } from '../../../toolchains/units.js';
import { cost, fit, number, plural } from '../view/format.js';
import { oneLine, problemText, type Style, safe } from '../view/style.js';

export const help = `Say what to build or change, or ask about the code. End a line with \\ to add another. Ctrl-C stops a turn.
  /attach PATH   give a file with the next message    /ask WORDS   ask, and change nothing
  /diff          show the last change                 /undo        take it back
  /resume        go on with a stopped turn            /drop        give it up
  /quit          leave; the conversation is kept`;

export function turnLine({ requirement, undone, verdict, chain }: RunSummary, columns: number): string {
  const fate = undone ? 'undone' : chain === 'question' ? 'answered' : (verdict ?? '');
  return fit(`  ${fate.padEnd(9)}${oneLine(requirement)}`, columns - 1);
}

export function stopped({ stop }: RunResult, style: Style): string {
  if (stop?.kind === 'paused')
    return `${safe(stop.message)}\n${style.dim('Type your answer, or press Enter to leave it to the team.')}`;
  const why = stop && !['interrupted', 'crashed'].includes(stop.kind) ? `${problemText('Stopped', stop, style)}\n` : '';
  return `${why}Press Enter to go on, say what to do differently, or /drop it.`;
}

/** A turn that was given up is paid for, but not counted. */
export function spending(turns: RunSummary[]): string {
  const all = turns.map(({ usage }) => usage);
  const sum = (of: (usage: RunUsage) => number): number => all.reduce((total, usage) => total + of(usage), 0);
  const costUsd = all.some((usage) => usage.costUsd === null) ? null : sum((usage) => usage.costUsd ?? 0);
  const tokens = number(sum((usage) => usage.promptTokens + usage.completionTokens));
  return `So far: ${plural(turns.filter(({ verdict }) => verdict).length, 'turn')}, ${tokens} tokens, cost ${cost({ costUsd, estimated: all.some(({ estimated }) => estimated) })}`;
}

/** The code comes first, then its tests, then the documents. Past `most` lines, /diff has the rest. */
export function diffText(patch: Buffer, style: Style, most = Number.POSITIVE_INFINITY): string {
  const files = patch
    .toString()
    .split(/^(?=diff --git )/m)
    .map((text) => ({ text, path: /^diff --git .* "?b\/(.*?)"?$/m.exec(text)?.[1] ?? '' }));
  const rank = ({ path }: { path: string }): number => (path.endsWith('.md') ? 2 : Number(holdsTests(path)));
  const paints: Record<string, Style['dim']> = { '+': style.green, '-': style.red, '@': style.dim };
  const coloured = (line: string): string => paints[line.charAt(0)]?.(line) ?? line;
  const lines = files
    .sort((a, b) => rank(a) - rank(b))
    .flatMap(({ path, text }) => {
      const fate = /^(new|deleted) file mode/m.exec(text)?.[1];
      const hunks = /^@@.*/ms.exec(text)?.[0].trimEnd();
      const heading = style.bold(oneLine(path)) + (fate ? style.dim(` (${fate})`) : '');
      return [heading, ...(hunks ? safe(hunks).split('\n').map(coloured) : [])];
    });
  const more =
    lines.length > most ? [style.dim(`… and ${plural(lines.length - most, 'more line')}, which /diff shows`)] : [];
  return [...lines.slice(0, most), ...more].join('\n');
}
