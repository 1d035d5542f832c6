import prettyBytes from 'pretty-bytes';
import type { Progress } from '../../../core/model.js';
import { duration, fit, plural } from './format.js';
import { oneLine, type Style, safe } from './style.js';
import { phaseOf, type StepRow } from './timeline.js';

export type Bar = Extract<Progress, { type: 'progress' }>;

/** What is going on at this moment. */
export interface Now {
  step: StepRow | undefined;
  role: string;
  tokens: number;
  elapsedMs: number;
  reply: string;
  bars: Bar[];
}

const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const tailLines = 8;
const barCells = 20;

export function barAmount({ done, total }: Bar): string {
  if (total <= 0) return prettyBytes(done);
  const percent = `${Math.floor((100 * done) / total)}%`;
  // Small totals count things, such as tensors, not bytes.
  return total < 100_000 ? percent : `${percent} of ${prettyBytes(total)}`;
}

/** The lines at the foot of the terminal, which are drawn again and again. They never wrap or outgrow the screen. */
export function liveText(now: Now, screen: { columns: number; rows: number }, style: Style): string {
  const { step, elapsedMs } = now;
  const place = step ? `${style.bold(phaseOf(step.key))} › ${oneLine(step.name)}` : 'Working';
  const facts = [
    oneLine(now.role),
    plural(now.tokens, 'token'),
    elapsedMs < 1000 ? '' : duration(elapsedMs - (elapsedMs % 1000)),
  ];
  const frame = spinner.charAt(Math.floor(elapsedMs / 100) % spinner.length);
  const head = `${style.cyan(frame)} ${place}  ${style.dim(facts.filter(Boolean).join(' · '))}`;
  const bars = now.bars.flatMap((bar) => {
    const cells = bar.total > 0 ? Math.round(barCells * Math.min(1, Math.max(0, bar.done / bar.total))) : 0;
    const drawn = style.cyan('█'.repeat(cells)) + style.dim('░'.repeat(barCells - cells));
    return [`  ${oneLine(bar.label)}`, `  ${drawn} ${barAmount(bar)}`];
  });
  const reply = safe(now.reply).replaceAll('\t', '    ').trimEnd();
  const tail = reply ? reply.split('\n').slice(-tailLines) : [];
  return [head, ...bars, ...tail.map((line) => style.dim(`  │ ${line}`))]
    .slice(0, Math.max(1, screen.rows - 2))
    .map((line) => fit(line, screen.columns - 1))
    .join('\n');
}
