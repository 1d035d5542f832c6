import { whole } from './figures.js';
import { html } from './markup.js';
import { colour, legend, plot, round, rowHeight, svg, text } from './svg.js';

interface Estimate {
  label: string;
  /** Null: nothing is drawn. */
  value: number | null;
  low?: number | null;
  high?: number | null;
  /** What chance alone would give, drawn as a ring. */
  floor?: number | null;
  /** The figures in words, printed at the right. */
  note: string;
  /** Picks the colour. */
  series: number;
}

interface Axis {
  ticks: number[];
  format(value: number): string;
}

/** A dot for each estimate, with its interval where it has one. */
export function intervalChart(title: string, rows: Estimate[], { ticks, format }: Axis): string {
  const [min, max] = [Math.min(...ticks), Math.max(...ticks)];
  const x = (value: number): number => round(plot.left + ((value - min) / (max - min)) * (plot.right - plot.left));
  const bottom = rows.length * rowHeight;
  const grid = ticks.map(
    (tick) =>
      html`<path d="M${x(tick)} 0V${bottom}" stroke="currentColor" opacity="${tick === 0 ? 0.5 : 0.14}"/><g opacity="0.7">${text(x(tick), bottom + 12, format(tick), 'middle')}</g>`,
  );
  const marks = rows.map(({ label, value, low = null, high = null, floor = null, note, series }, index) => {
    const y = (index + 0.5) * rowHeight;
    const interval =
      low !== null &&
      high !== null &&
      html`<path d="M${x(low)} ${y - 4}v8m0 -4H${x(high)}m0 -4v8" fill="none" stroke="${colour(series)}" stroke-width="2"/>`;
    const dot = value !== null && html`<circle cx="${x(value)}" cy="${y}" r="5" fill="${colour(series)}"/>`;
    const ring =
      floor !== null &&
      html`<circle cx="${x(floor)}" cy="${y}" r="4.5" fill="none" stroke="${colour(series)}" stroke-width="2"/>`;
    return [text(plot.left - 14, y, label, 'end'), interval, ring, dot, text(plot.right + 16, y, note)];
  });
  return svg(title, bottom + 24, [grid, marks]);
}

export interface Bar {
  label: string;
  /** One value a series. */
  parts: number[];
  /** By default the sum. */
  note?: string;
}

/** Horizontal bars on one scale, each a stack of the named series. */
export function barChart(title: string, series: string[], bars: Bar[], colours = [...series.keys()]): string {
  const totalOf = ({ parts }: Bar): number => parts.reduce((a, b) => a + b, 0);
  const scale = (plot.right - plot.left) / (Math.max(0, ...bars.map(totalOf)) || 1);
  const top = series.length > 1 ? rowHeight : 0;
  const rows = bars.map((bar, index) => {
    const y = top + (index + 0.5) * rowHeight;
    let x = plot.left;
    const parts = bar.parts.map((value, part) => {
      const from = x;
      x += value * scale;
      // The gap tells neighbours apart without their colours.
      const size = round(Math.max(1, x - from - 1.5));
      return (
        value > 0 &&
        html`<rect x="${round(from)}" y="${y - 8}" width="${size}" height="16" rx="1.5" fill="${colour(colours[part] ?? part)}"><title>${series[part]}: ${whole(value)}</title></rect>`
      );
    });
    return [text(plot.left - 14, y, bar.label, 'end'), parts, text(x + 8, y, bar.note ?? whole(totalOf(bar)))];
  });
  return svg(title, top + bars.length * rowHeight + 4, [series.length > 1 && legend(series, colours), rows]);
}
