import type { Files } from '../core/snapshot.js';
import { languageOfPath } from '../toolchains/index.js';
import { fenced } from './template.js';

/** How much of a file a prompt shows. */
export type View =
  | { show: 'whole' }
  | { show: 'outline'; outline: string }
  | { show: 'excerpt'; from: number; to: number }
  | { show: 'name' };

export async function outlineView(path: string, text: string): Promise<View> {
  const outline = await languageOfPath(path)?.outline(path, text);
  return outline?.trim() ? { show: 'outline', outline } : { show: 'name' };
}

export function excerptView(text: string, line: number, lineCount: number): View {
  const last = text.split('\n').length;
  const from = Math.max(1, Math.min(line - Math.floor(lineCount / 2), last - lineCount + 1));
  return { show: 'excerpt', from, to: Math.min(last, from + lineCount - 1) };
}

/** Files with no view are shown whole. */
export function renderFiles(files: Files, views: ReadonlyMap<string, View> = new Map()): string {
  const blocks: string[] = [];
  const names: string[] = [];
  for (const [path, text] of files) {
    const view = views.get(path) ?? { show: 'whole' };
    const tag = languageOfPath(path)?.tag;
    if (view.show === 'name') names.push(path);
    if (view.show === 'whole') blocks.push(`${path}\n${fenced(text, tag)}`);
    if (view.show === 'outline') blocks.push(`${path} (interface only)\n${fenced(view.outline, tag)}`);
    if (view.show === 'excerpt') {
      const lines = text.split('\n').slice(view.from - 1, view.to);
      blocks.push(`${path} (lines ${view.from} to ${view.to} only)\n${fenced(lines.join('\n'), tag)}`);
    }
  }
  if (names.length > 0) blocks.push(`Files not shown: ${names.join(', ')}`);
  return blocks.join('\n\n');
}

export async function renderInterfaces(files: Files): Promise<string> {
  const views = new Map<string, View>();
  for (const [path, text] of files) views.set(path, await outlineView(path, text));
  return renderFiles(files, views);
}
