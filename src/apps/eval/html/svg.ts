import { type Content, html, type Markup } from './markup.js';

export const width = 860;
export const rowHeight = 26;
/** Labels stand left of the plot and figures right of it. */
export const plot = { left: 230, right: 640 };

/** Okabe and Ito's palette: apart under each kind of colour blindness, and visible on white and on black. */
const palette = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#999999'];

export const colour = (series: number): string => palette[series % palette.length] as string;
export const round = (value: number): number => Math.round(value * 10) / 10;

/** Text and rules take the page's colour, so a chart needs no style sheet. */
export function svg(title: string, height: number, body: Content): string {
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${round(height)}" role="img" aria-label="${title}" font-size="13" fill="currentColor">${body}</svg>`
    .markup;
}

export function text(x: number, y: number, content: string, anchor: 'start' | 'middle' | 'end' = 'start'): Markup {
  const chars = [...content];
  // Names that differ often do so at their end.
  const shown = chars.length > 30 ? `${chars.slice(0, 13).join('')}…${chars.slice(-16).join('')}` : content;
  const full = shown !== content && html`<title>${content}</title>`;
  return html`<text x="${round(x)}" y="${round(y + 4.5)}" text-anchor="${anchor}">${shown}${full}</text>`;
}

export function legend(names: string[], colours: number[]): Markup[] {
  let x = plot.left;
  return names.map((name, series) => {
    const at = x;
    x += 36 + name.length * 7.5;
    return html`<rect x="${at}" y="5" width="12" height="12" rx="2" fill="${colour(colours[series] ?? series)}"/>${text(at + 17, 11, name)}`;
  });
}
