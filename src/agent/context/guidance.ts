import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { clip, fenced } from '../template.js';

const names = ['AGENTS.md', 'CLAUDE.md'];
const longest = 16_000;

/** What the maintainers tell agents about these paths, the outermost folder first, less the files in `known`. */
export function unseenGuidance(
  files: Files,
  paths: string[],
  known: ReadonlySet<string>,
): { paths: string[]; text: string } {
  const folders = new Set(['.']);
  for (const path of paths) for (const { index } of path.matchAll(/\//g)) folders.add(path.slice(0, index));
  const found = [...folders]
    .flatMap((folder) => names.map((name) => posix.join(folder, name)))
    .filter((path) => files.get(path)?.trim() && !known.has(path));
  const distinct = found.filter((path, at) => found.findIndex((one) => files.get(one) === files.get(path)) === at);
  const quoted = distinct.map(
    (path) =>
      `\n\nThe maintainers' instructions in ${path}, which you follow:\n${fenced(clip(files.get(path) ?? '', longest))}`,
  );
  return { paths: found, text: quoted.join('') };
}
