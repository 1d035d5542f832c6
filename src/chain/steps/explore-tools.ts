import { mentionedFiles } from '../../agent/context/frames.js';
import { renderMap, symbolsOf } from '../../agent/context/map.js';
import { rankProject } from '../../agent/context/rank.js';
import { fenced } from '../../agent/template.js';
import type { Files } from '../../core/snapshot.js';

export interface Order {
  verb: 'search' | 'read' | 'test' | 'done';
  argument: string;
}

const mostHits = 20;
const hitsPerFile = 4;

/** The commands in a reply, a line each, however they are decorated. */
export function readOrders(text: string): Order[] {
  return text.split('\n').flatMap((line): Order[] => {
    const bare = line.replace(/^[\s>*$`-]*(?:\d+[.)] )?[*`]*/, '').trim();
    const [, verb, argument = ''] = /^(SEARCH|READ|TEST|DONE|<INFO>)[*:]*(?:\s+(.*))?$/.exec(bare.slice(0, 1000)) ?? [];
    if (!verb) return [];
    const name = verb === '<INFO>' ? 'done' : (verb.toLowerCase() as Order['verb']);
    return [{ verb: name, argument: argument.replace(/`/g, '').replace(/^(["'])(.*)\1$/, '$2') }];
  });
}

/** The places that an argument names. Only a file that a prompt may show can be among them. */
export function placesIn(argument: string, files: Files): { path: string; line?: number }[] {
  const [, path = '', line] = /^(.*?)(?::(\d+)(?:-\d+)?)?$/.exec(argument) ?? [];
  if (files.has(path)) return [{ path, line: line ? Number(line) : undefined }];
  return argument.split(/[\s,]+/).flatMap((word) => (files.has(word) ? [{ path: word }] : mentionedFiles(word, files)));
}

/** The lines that hold this text, the likeliest files first. It is never a pattern, so no search can take long. */
export function search(files: Files, text: string): string {
  const wanted = text.toLowerCase();
  if (wanted.length < 2) return 'Give the text to search for.';
  const holding = new Map([...files].filter(([path, content]) => `${path}\n${content}`.toLowerCase().includes(wanted)));
  if (holding.size === 0) {
    const near = rankProject(files, text).filter(({ score }) => score > 0);
    const paths = near.map(({ path }) => path);
    return `No file holds that text.${near.length > 0 ? ` The nearest are:\n${renderMap(files, paths, 600)}` : ''}`;
  }
  const hits = rankProject(holding, `\`${text}\``).flatMap(({ path }) => {
    const lines = (files.get(path) ?? '').split('\n');
    const found = lines.flatMap((line, index) =>
      line.toLowerCase().includes(wanted) ? [`${path}:${index + 1}: ${line.trim().slice(0, 160)}`] : [],
    );
    return found.length > 0 ? found.slice(0, hitsPerFile) : [path];
  });
  return [`Found in ${holding.size} of ${files.size} files:`, ...hits.slice(0, mostHits)].join('\n');
}

/** A file from a little before `line`, as far as fits, with where the rest's definitions are. */
export function read(files: Files, path: string, line: number, maxChars: number): string {
  const text = files.get(path) ?? '';
  if (text.length <= maxChars) return `${path}\n${fenced(text)}`;
  const lines = text.split('\n');
  const from = Math.max(0, Math.min(line, lines.length) - 6);
  const shown = lines
    .slice(from)
    .join('\n')
    .slice(0, maxChars * 0.8);
  const to = from + shown.split('\n').length;
  const elsewhere = symbolsOf(path, text).filter((symbol) => symbol.line <= from || symbol.line > to);
  const index = elsewhere.map((symbol) => `${symbol.name}:${symbol.line}`).join(', ');
  return `${path} (lines ${from + 1} to ${to} of ${lines.length})\n${fenced(shown)}\n${index.slice(0, maxChars * 0.2)}`;
}
