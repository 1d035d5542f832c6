import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { plainText } from '../../core/text.js';
import type { Proposal } from '../../project/guard.js';
import { checkPath } from '../../project/paths.js';
import { parses } from '../../toolchains/index.js';
import { noSuchFile } from './read.js';
import { defineTool, failure, type Said, type Use } from './tool.js';

export const edit = defineTool({
  name: 'edit',
  description: 'Replaces one stretch of a file. `old` must stand in the file exactly once, character for character.',
  input: z.object({ path: z.string(), old: z.string().min(1), new: z.string() }),
  subject: ({ path }) => path,
  async use(input, use) {
    const [path, old] = [input.path.replace(/^\.\//, ''), plainText(input.old)];
    const files = await use.editor.files();
    const text = files.get(path);
    // A path from a stack trace is often absolute, and the answer to that is the file's name here.
    const refusal = text === undefined && !path.startsWith('/') ? await use.effects.workspace.refusal(path) : null;
    if (text === undefined) return failure(refusal ?? noSuchFile(path, files));
    const at = text.indexOf(old);
    if (at < 0) return failure(`${path} does not hold that text. ${nearest(text, old)}`);
    const again = text.indexOf(old, at + 1);
    if (again >= 0) {
      const lines = `${lineAt(text, at)} and ${lineAt(text, again)}`;
      return failure(
        `That text stands in ${path} more than once, as at lines ${lines}. Quote more of what is around it.`,
      );
    }
    if (old === input.new) return failure('`old` and `new` are the same.');
    const edited = text.slice(0, at) + input.new + text.slice(at + old.length);
    return propose(path, edited, { exact: new Set([path]) }, { argument: 'new', fileStart: at }, use);
  },
});

export const write = defineTool({
  name: 'write',
  description: 'Makes a file, or replaces one that you have seen whole. For a part of a file, use edit.',
  input: z.object({
    path: z.string(),
    content: z.string(),
    removes: z.array(z.string()).optional().describe('What the new version drops on purpose, by name'),
  }),
  subject: ({ path }) => path,
  async use({ path: given, content, removes }, use) {
    const files = await use.editor.files();
    const checked = checkPath(given, files.keys());
    if ('problem' in checked) return failure(checked.problem);
    const { path } = checked;
    if (files.has(path) && !use.seen.has(path))
      return failure(
        use.editor.whyLocked(path, content, files) ?? `You have not seen all of ${path}. Read it first, or use edit.`,
      );
    const removals = new Map(removes?.length ? [[path, removes]] : []);
    const said = await propose(path, content, { removals }, { argument: 'content', fileStart: 0 }, use);
    return said.failed ? said : { ...said, seen: [path] };
  },
});

async function propose(
  path: string,
  text: string,
  said: Pick<Proposal, 'exact' | 'removals'>,
  source: { argument: string; fileStart: number },
  { editor, reply, call }: Use,
): Promise<Said> {
  const [refusal] = await editor.propose(new Map([[path, text]]), { ...said, byTool: true });
  if (refusal) return failure(refusal.reason);
  const file = editor.snapshot[path];
  return {
    text: `Wrote ${path}.${(await parses(path, text)) ? '' : ' It does not parse as it stands.'}`,
    origins: file ? [{ path, reply, spans: [], call: { ...source, id: call.id, file } }] : [],
  };
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** The stretch of the file that is most like the text that was not found. */
function nearest(text: string, wanted: string): string {
  const [lines, sought] = [text.split('\n'), wanted.trim().split('\n').slice(0, 30)];
  const trimmed = lines.map((line) => line.trim().slice(0, 200));
  const probes = sought.slice(0, 6).map((line) => line.trim().slice(0, 200));
  const gaps = trimmed.map((_, at) =>
    probes.reduce((sum, probe, n) => sum + distance(probe, trimmed[at + n] ?? ''), 0),
  );
  const from = gaps.reduce((best, gap, at) => (gap < (gaps[best] ?? gap) ? at : best), 0);
  return `The nearest, from line ${from + 1}, is:\n${lines
    .slice(from, from + sought.length)
    .join('\n')
    .slice(0, 3000)}`;
}
