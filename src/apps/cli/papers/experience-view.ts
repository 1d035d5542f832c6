import type { Learned, LearnedRun } from '../../../papers/experience/learn.js';
import type { Listed } from '../../../papers/experience/manage.js';
import { cost, fit, mark, number, plural } from '../view/format.js';
import { oneLine, type Style, safe } from '../view/style.js';

export const entries = (count: number): string => `${number(count)} ${count === 1 ? 'entry' : 'entries'}`;

export function learnedLine({ run, added, note }: LearnedRun, style: Style): string {
  const facts = [added.length > 0 && plural(added.length, 'shortcut'), note].filter(Boolean).join('; ');
  return `${mark(added.length > 0 ? 'good' : 'none', style)} ${oneLine(run)}: ${facts}`;
}

export function learnedText({ runs, entries: total, usage }: Learned, style: Style): string {
  if (runs.length === 0) return 'No runs to learn from yet. Start one with: surefoot build "<requirement>"';
  const added = runs.reduce((sum, run) => sum + run.added.length, 0);
  const tokens = plural(usage.promptTokens + usage.completionTokens, 'token');
  const next =
    total > 0
      ? 'Use them with: surefoot build --experience "<requirement>"'
      : 'A shortcut comes from a run that took more than one try. Add --adjacent to learn from first tries too.';
  return [
    `Learned ${plural(added, 'new shortcut')} from ${plural(runs.length, 'run')}. The pools hold ${entries(total)}.`,
    ...(usage.calls > 0 ? [style.dim(`${plural(usage.calls, 'call')}, ${tokens}, cost ${cost(usage)}`)] : []),
    next,
  ].join('\n');
}

export function entriesText(listed: Listed[], columns: number, style: Style): string {
  if (listed.length === 0) return 'No experience yet. Gather it from finished runs with: surefoot learn';
  const row = (id: string, gain: string, uses: string, language: string, instruction: string): string =>
    fit([id.padEnd(12), gain.padEnd(4), uses.padStart(4), language.padEnd(10), instruction].join('  '), columns);
  const rows = listed.map(({ id, gain, uses, language, instruction }) =>
    row(id, gain.toFixed(2), String(uses), oneLine(language), oneLine(instruction.slice(0, 1000))),
  );
  return [style.dim(row('ID', 'GAIN', 'USES', 'LANGUAGE', 'INSTRUCTION')), ...rows].join('\n');
}

export function prunedText(pruned: Listed[], dryRun: boolean, columns: number, style: Style): string {
  const outcome = `${dryRun ? 'Would remove' : 'Removed'} ${entries(pruned.length)}.`;
  return pruned.length > 0 ? `${entriesText(pruned, columns, style)}\n${outcome}` : outcome;
}

export function entryText(entry: Listed, style: Style): string {
  const { id, language, gain, uses, run, model, requirement, before, instruction, after } = entry;
  const facts = `${language}, gain ${gain.toFixed(2)}, given to ${plural(uses, 'run')}, from run ${run}`;
  const sections = [
    ['Requirement', requirement],
    ['Code before', before || '(none)'],
    [`Instruction, written by ${oneLine(model)}`, instruction],
    ['Code after', after],
  ].map(([heading = '', text = '']) => `${style.bold(heading)}\n${safe(text).trim()}`);
  return [`${style.bold(id)}  ${oneLine(facts)}`, ...sections].join('\n\n');
}
