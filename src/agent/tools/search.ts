import { execa } from 'execa';
import ignore from 'ignore';
import { z } from 'zod';
import type { Files } from '../../core/snapshot.js';
import { defineTool, failure, type Said } from './tool.js';

const hitsPerPage = 80;
const longestHit = 200;
const mostFilesCounted = 60;

export const search = defineTool({
  name: 'search',
  description:
    "Finds the project's lines that match a regular expression, in ripgrep's syntax. Start it with (?i) to ignore case.",
  input: z.object({
    pattern: z.string().min(1),
    path: z.string().optional().describe('A file, a folder or a glob'),
    page: z.int().min(1).optional(),
  }),
  subject: ({ pattern, path }) => (path ? `${pattern} in ${path}` : pattern),
  async use({ pattern, path, page }, { editor, signal }) {
    return searchFiles(within(await editor.files(), path), ['--regexp', pattern], page, signal);
  },
});

function within(files: Files, given = '.'): Files {
  const place = given.replace(/^\.\/|\/$/g, '');
  if (place === '.' || place === '') return files;
  const glob = ignore({ ignorecase: false }).add(place);
  return new Map([...files].filter(([path]) => path === place || path.startsWith(`${place}/`) || glob.ignores(path)));
}

/** The texts go to ripgrep end to end on its input, so that it sees only what a model may: no disk, and no secret. */
export async function searchFiles(files: Files, pattern: string[], page = 1, signal?: AbortSignal): Promise<Said> {
  if (files.size === 0) return failure('No file of the project lies there.');
  const { rgPath } = await import('@vscode/ripgrep');
  const texts = [...files].map(([path, text]) => ({ path, text: text.endsWith('\n') ? text : `${text}\n` }));
  const options = ['--no-config', '--text', '--line-number', `--max-columns=${longestHit}`, '--max-columns-preview'];
  const { stdout, stderr, exitCode } = await execa(rgPath, [...options, ...pattern, '-'], {
    ...{ input: texts.map(({ text }) => text).join(''), cancelSignal: signal, reject: false, maxBuffer: 2 ** 28 },
  });
  if (exitCode === 1) return { text: `No line matches, in ${files.size} files.` };
  if (exitCode !== 0) return failure(stderr.replace(/^rg: /, ''));

  const hits: string[] = [];
  const counts = new Map<string, number>();
  let [index, above, through] = [-1, 0, 0];
  for (const found of stdout.split('\n')) {
    const number = Number.parseInt(found, 10);
    while (number > through) [above, through] = [through, through + (texts[++index]?.text.split('\n').length ?? 2) - 1];
    const path = texts[index]?.path ?? '';
    counts.set(path, (counts.get(path) ?? 0) + 1);
    hits.push(`${path}:${number - above}${found.slice(found.indexOf(':'))}`);
  }
  const pages = Math.ceil(hits.length / hitsPerPage);
  const heading = `${hits.length} lines in ${counts.size} files${pages > 1 ? `; page ${page} of ${pages}` : ''}`;
  const tally = [...counts].slice(0, mostFilesCounted).map(([path, count]) => `${path} (${count})`);
  const overview = pages > 1 && page === 1 ? [`${tally.join(', ')}${counts.size > tally.length ? ', …' : ''}`] : [];
  return { text: [heading, ...overview, ...hits.slice((page - 1) * hitsPerPage, page * hitsPerPage)].join('\n') };
}
