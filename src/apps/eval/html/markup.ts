/** HTML or SVG that is safe as it stands. Everything else is text. */
export interface Markup {
  readonly markup: string;
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** A template whose values are escaped, unless they came from another such template. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return { markup: parts.map((part, index) => part + render(values[index])).join('') };
}

function render(value: Content): string {
  if (Array.isArray(value)) return value.map(render).join('');
  if (value === false || value === null || value === undefined) return '';
  if (typeof value === 'object') return value.markup;
  return String(value).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** The first cell of each row is its heading. The other columns are figures, except the first `textColumns`. */
export function table(headings: string[], rows: Content[][], textColumns = 1): Markup {
  const align = (column: number): string => (column < textColumns ? 'text' : 'figure');
  const cell = (content: Content, column: number): Markup =>
    column === 0 ? html`<th scope="row">${content}</th>` : html`<td class="${align(column)}">${content}</td>`;
  return html`<div class="scroll"><table>
<thead><tr>${headings.map((text, column) => html`<th scope="col" class="${align(column)}">${text}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody></table></div>`;
}

/** `svg` comes from a chart function, which has escaped its text. */
export function figure(svg: string): Markup {
  return html`<figure class="scroll">${{ markup: svg }}</figure>`;
}

export function section(title: string, note: Content, ...body: Content[]): Markup {
  return html`<section><h2>${title}</h2>${note && html`<p class="note">${note}</p>`}${body}</section>\n`;
}

export function folded(title: string, body: Content, open = false): Markup {
  return html`<details${open && ' open'}><summary>${title}</summary>${body}</details>`;
}
