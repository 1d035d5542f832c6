import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';

const pythonFrame = /File "([^"]{1,500})", line (\d+)(?:, in .*\n {2,}(?!File ")(\S.*))?/g;
const place = /(?<![\w./\\@-])((?:[A-Z]:)?[\w./\\@-]{1,300}\.[A-Za-z]\w{0,5})(?::(\d+))?/g;
const foreign = /\/(?:node_modules|lib\/python3[\d.]*(?!.*-packages))\/|^node:/;

interface Mention {
  path: string;
  line?: number;
}

/**
 * The project's files that a text names, wherever they were deployed. Stack frames come first, the innermost of
 * them first; they alone have a line.
 */
export function mentionedFiles(text: string, files: Files): Mention[] {
  const byName = new Map<string, string[]>();
  for (const path of files.keys()) {
    const namesakes = byName.get(posix.basename(path));
    if (namesakes) namesakes.push(path);
    else byName.set(posix.basename(path), [path]);
  }
  const python = [...text.matchAll(pythonFrame)].reverse();
  const found = [...python, ...text.replace(pythonFrame, '').matchAll(place)].flatMap(
    ([, written = '', line, code]) => {
      const path = resolve(written.replaceAll('\\', '/'), byName);
      if (!path) return [];
      return [{ path, line: line ? presentLine(files.get(path) ?? '', Number(line), code) : undefined }];
    },
  );
  return [...found.filter(({ line }) => line), ...found.filter(({ line }) => !line)];
}

/** The one file that shares the longest ending with this path. */
function resolve(written: string, byName: Map<string, string[]>): string | undefined {
  if (foreign.test(written)) return undefined;
  const parts = written.split('/').reverse();
  // A trace of compiled TypeScript names the JavaScript file.
  const namesakes = byName.get(parts[0] ?? '') ?? byName.get(parts[0]?.replace(/js(x?)$/, 'ts$1') ?? '') ?? [];
  const scored = namesakes.map((path) => {
    const own = path.split('/').reverse();
    const differs = own.findIndex((part, depth) => depth > 0 && part !== parts[depth]);
    return { path, shared: differs < 0 ? own.length + 0.5 : differs };
  });
  const [best, next] = scored.sort((a, b) => b.shared - a.shared);
  // An installed package may be this very project, but a file name alone does not show that.
  const enough = written.includes('-packages/') ? 2 : 1;
  return best && best.shared >= enough && best.shared !== next?.shared ? best.path : undefined;
}

/** What was deployed may be an older version, so the quoted code counts for more than its number. */
function presentLine(text: string, line: number, code: string | undefined): number {
  const lines = text.split('\n');
  const matching = lines.flatMap((each, index) => (each.trim() === code?.trim() ? [index + 1] : []));
  return matching.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0] ?? Math.min(line, lines.length);
}
