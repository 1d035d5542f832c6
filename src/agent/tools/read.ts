import { posix } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { imageTypeOf } from '../../core/images.js';
import type { Files } from '../../core/snapshot.js';
import { defineTool, failure, type Said, type Use } from './tool.js';

const pageChars = 30_000;
const longestLine = 2000;
const mostEntries = 200;

export const read = defineTool({
  name: 'read',
  description:
    'Shows a file of the project or an attachment, or lists a folder. A long file comes in pages. An image is shown as a picture.',
  input: z.object({
    path: z.string(),
    from: z.int().min(1).optional().describe('The first line'),
    to: z.int().min(1).optional().describe('The last line'),
  }),
  subject: ({ path, from, to }) => (from || to ? `${path}:${from ?? 1}-${to ?? ''}` : path),
  async use({ path: given, from = 1, to }, use) {
    const { editor, effects, task } = use;
    const path = posix.normalize(given).replace(/\/$/, '');
    const files = await editor.files();
    const text = files.get(path);
    if (text !== undefined) return page(path, text, from, to);

    const attached = task.attachments?.find(({ name }) => name === path);
    if (attached?.kind === 'text')
      return page(path, Buffer.from(await effects.blobs.get(attached.hash)).toString(), from, to);
    const unread = await effects.workspace.unread(editor.snapshot);
    if (attached) return picture(path, await effects.blobs.get(attached.hash), 'is a binary', use);
    const cause = unread.get(path);
    if (cause) return picture(path, await effects.workspace.bytes(editor.snapshot, path), cause, use);
    const entries = listing(path, [...files.keys(), ...unread.keys()]);
    return entries ? { text: entries } : failure(noSuchFile(path, files));
  },
});

export function noSuchFile(path: string, files: Files): string {
  const name = posix.basename(path);
  const namesakes = [...files.keys()].filter((other) => posix.basename(other) === name).slice(0, 5);
  const near = namesakes.length > 0 || files.size === 0 ? namesakes : [closest(path, [...files.keys()])];
  return `The project has no ${path}.${near.length > 0 ? ` The nearest is ${near.join(', ')}.` : ''}`;
}

function page(path: string, text: string, from: number, to = Number.POSITIVE_INFINITY): Said {
  const lines = text.replace(/\n$/, '').split('\n');
  if (from > lines.length) return failure(`${path} has ${lines.length} lines.`);
  const shown: string[] = [];
  let [left, cut] = [pageChars, false];
  for (const line of lines.slice(from - 1, to)) {
    if (left <= 0) break;
    cut ||= line.length > longestLine;
    shown.push(line.length > longestLine ? `${line.slice(0, longestLine)}[the rest of the line is left out]` : line);
    left -= Math.min(line.length, longestLine) + 1;
  }
  if (shown.length === lines.length)
    return { text: text === '' ? `${path} is empty.` : shown.join('\n'), seen: cut ? [] : [path] };
  return { text: `[lines ${from} to ${from + shown.length - 1} of ${lines.length}]\n${shown.join('\n')}` };
}

async function picture(path: string, bytes: Uint8Array | null, cause: string, { sees, effects }: Use): Promise<Said> {
  const mediaType = bytes && imageTypeOf(bytes);
  if (!bytes || !mediaType) return failure(`${path} ${cause}, so it cannot be shown.`);
  if (!sees) return failure(`${path} is an image, and you cannot be shown images.`);
  return { text: path, images: [{ mediaType, hash: await effects.blobs.put(bytes) }] };
}

function listing(folder: string, paths: string[]): string {
  const prefix = folder === '.' ? '' : `${folder}/`;
  const inside = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const entries = [...new Set(inside.length <= mostEntries ? inside : inside.map((path) => path.replace(/\/.*/, '/')))];
  const more = entries.length > mostEntries ? [`and ${entries.length - mostEntries} more`] : [];
  if (entries.length === 0) return folder === '.' ? 'The project has no files yet.' : '';
  return [...entries.sort().slice(0, mostEntries), ...more].join('\n');
}
