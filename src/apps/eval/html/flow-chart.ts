import { whole } from './figures.js';
import { html } from './markup.js';
import { colour, plot, round, svg, text } from './svg.js';

interface Flow {
  from: string;
  to: string;
  count: number;
}

const top = 34;
const ribbonsHeight = 220;
const gap = 16;

/** Ribbons from each state in one round to the states in the next, as thick as their counts. */
export function flowChart(title: string, flows: Flow[], headings: [string, string]): string {
  const sum = (some: Flow[]): number => some.reduce((total, { count }) => total + count, 0);
  const scale = Math.min(24, ribbonsHeight / (sum(flows) || 1));
  const totalOf = (side: 'from' | 'to', name: string): number => sum(flows.filter((flow) => flow[side] === name));
  const names = [...new Set(flows.flatMap(({ from, to }) => [from, to]))].sort(
    (a, b) => totalOf('from', b) - totalOf('from', a),
  );

  function column(side: 'from' | 'to', x: number) {
    const next = new Map<string, number>();
    let y = top;
    const nodes = names.map((name, series) => {
      const total = totalOf(side, name);
      if (total === 0) return false;
      const [at, height] = [y, total * scale];
      next.set(name, at);
      y += height + gap;
      const label = `${name} · ${whole(total)}`;
      return [
        html`<rect x="${x}" y="${round(at)}" width="10" height="${round(Math.max(1, height))}" fill="${colour(series)}"/>`,
        side === 'from' ? text(x - 8, at + height / 2, label, 'end') : text(x + 18, at + height / 2, label),
      ];
    });
    /** The top and bottom of the next ribbon at this node. */
    const take = (name: string, count: number): [number, number] => {
      const at = next.get(name) ?? top;
      next.set(name, at + count * scale);
      return [round(at), round(at + count * scale)];
    };
    return { nodes, take, bottom: y };
  }

  const [left, right] = [column('from', plot.left), column('to', plot.right - 10)];
  const [x0, x1, middle] = [plot.left + 10, plot.right - 10, (plot.left + plot.right) / 2];
  const ribbons = flows
    .toSorted((a, b) => names.indexOf(a.from) - names.indexOf(b.from) || names.indexOf(a.to) - names.indexOf(b.to))
    .map(({ from, to, count }) => {
      const [[a, b], [c, d]] = [left.take(from, count), right.take(to, count)];
      const path = `M${x0} ${a}C${middle} ${a} ${middle} ${c} ${x1} ${c}V${d}C${middle} ${d} ${middle} ${b} ${x0} ${b}Z`;
      return html`<path d="${path}" fill="${colour(names.indexOf(from))}" opacity="0.4"><title>${from} → ${to}: ${whole(count)}</title></path>`;
    });
  const heads = html`<g opacity="0.7">${text(x0, 12, headings[0], 'end')}${text(x1, 12, headings[1])}</g>`;
  return svg(title, Math.max(left.bottom, right.bottom), [heads, ribbons, left.nodes, right.nodes]);
}
