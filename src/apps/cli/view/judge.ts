import type { Files } from '../../../core/snapshot.js';
import { rateText } from '../../eval/html/figures.js';
import type { Judgement, Showing } from '../../eval/judging/index.js';
import { indent, plural } from './format.js';
import { oneLine, type Style, safe } from './style.js';

export function showingText({ requirement, first, second, position }: Showing, style: Style): string {
  const heading = (text: string): string => style.bold(`── ${text} `.padEnd(72, '─'));
  const listing = (files: Files): string =>
    [...files].map(([path, text]) => `${style.cyan(oneLine(path))}\n${indent(safe(text).trimEnd(), 2)}`).join('\n\n') ||
    '(no files)';
  const parts = [heading(`Task ${position.at} of ${position.of}`), safe(requirement).trim()];
  return `\n${[...parts, heading('Program 1'), listing(first), heading('Program 2'), listing(second)].join('\n\n')}\n\n`;
}

export function judgementText(judgement: Judgement, style: Style): string {
  const { n, pairs, counts, aAmongDecided: decided, shortened, usage } = judgement;
  const [a, b] = [oneLine(judgement.a), oneLine(judgement.b)];
  const rows: [string, string | number][] = [
    [`${a} preferred`, rateText(judgement.aWins)],
    [`${b} preferred`, rateText(judgement.bWins)],
    ['Tie', counts.tie],
    ['The two orders disagreed', counts.split],
    ['The same program, or none', counts.same],
    [`${a}, of those with a winner`, rateText(decided)],
  ];
  const width = Math.max(...rows.map(([label]) => label.length));
  const table = rows.filter(([, value]) => value !== 0).map(([label, value]) => `  ${label.padEnd(width)}  ${value}`);
  const winner = (decided.low ?? 0) > 0.5 ? a : (decided.high ?? 1) < 0.5 ? b : null;
  const conclusion = winner ? `This judge prefers ${winner}.` : 'That does not show a preference for either arm.';
  return [
    style.bold(`${oneLine(judgement.judge)} has judged ${n} of ${plural(pairs, 'task')}`),
    ...(n > 0 ? [...table, `${conclusion} ${style.dim('Brackets are 95% intervals.')}`] : []),
    shortened > 0 && `In ${plural(shortened, 'task')} the programs were cut to fit the model's window.`,
    n < pairs &&
      `No ruling on ${plural(pairs - n, 'task')}. The same command asks about ${pairs - n === 1 ? 'it' : 'them'} again.`,
    usage.calls > 0 &&
      style.dim(`${plural(usage.calls, 'call')}, ${plural(usage.promptTokens + usage.completionTokens, 'token')}`),
  ]
    .filter(Boolean)
    .join('\n');
}
