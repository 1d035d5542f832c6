import { parses } from '../toolchains/index.js';
import type { Reader } from './converse.js';
import type { Editor } from './editor.js';
import { readBlocks } from './reply/blocks.js';
import { deletionIn } from './reply/deletions.js';
import { readFiles } from './reply/files.js';
import { visibleLines } from './reply/lines.js';

export interface Order {
  /** The files asked for. Those that do not exist yet have to come. */
  expected: string[];
  /** The files whose whole text the model has before it. */
  seen: ReadonlySet<string>;
  /** The file whose block was begun for the model. */
  begun?: string;
  /** The files that this run made and no person has touched. */
  drafts?: ReadonlySet<string>;
}

/** Proposes the files in a dialogue's replies. What is accepted is kept from turn to turn, so only the rest is asked for again. */
export function fileReader(editor: Editor, { expected, seen, begun, drafts }: Order): Reader<Editor> {
  return {
    async read(reply) {
      // Once a model has used its tools, a block without a name is only an illustration.
      if (reply.summary || (reply.acted && reply.finish === 'stop' && !namesFiles(reply.text)))
        return { solution: editor };
      const existing = await editor.files();
      const earlier = editor.changed();
      const absent = expected.filter((path) => !existing.has(path));
      const found = await readFiles(reply, {
        ...{ existing, begun, parses, expected: absent.length > 0 ? absent : expected },
        drafts: new Set([...(drafts ?? []), ...earlier.filter((path) => !seen.has(path))]),
      });
      const problems = [...found.problems];
      for (const [path, cause] of problems.length > 0 ? await editor.unread() : [])
        if (reply.text.includes(path))
          problems.push(`${path} exists, but ${cause}, so you can neither see nor change it.`);
      const isUnseen = (path: string): boolean =>
        !earlier.includes(path) && existing.has(path) && (!seen.has(path) || (reply.unseen.has(path) && !reply.acted));
      const files = found.files.filter(({ path, text, edited }) => {
        if (text === existing.get(path)) return false;
        if (edited || !isUnseen(path) || editor.whyLocked(path, text, existing)) return true;
        problems.push(`You had not seen all of ${path}, so your version was not used. Change it with an edit block.`);
        return false;
      });
      const refusals = await editor.propose(
        new Map<string, string | null>([
          ...found.deletions.map((path) => [path, null] as const),
          ...files.map(({ path, text }) => [path, text] as const),
        ]),
        { removals: found.removals, exact: new Set(files.flatMap(({ path, edited }) => (edited ? path : []))) },
      );
      problems.push(...refusals.map(({ reason }) => reason));
      for (const { path, spans } of files)
        if (!editor.refused.has(path)) editor.origins.push({ path, reply: reply.key, spans });

      const kept = editor.changed();
      const lacking = absent.filter((path) => !kept.includes(path)).join(', ');
      if (lacking && kept.length > 0) problems.push(`Still to write: ${lacking}.`);
      if (lacking && problems.length === 0) problems.push(`The reply has no ${lacking}.`);
      if (problems.length === 0) return { solution: editor };
      if (kept.length > 0) problems.push(`These are kept, so do not send them again: ${kept.join(', ')}.`);
      if (kept.length > 0 && !lacking && refusals.length > 0)
        problems.push('If nothing more is needed, reply with only the line "<INFO> Finished".');
      return { problem: problems.join('\n') };
    },
  };
}

function namesFiles(text: string): boolean {
  const { blocks, prose } = readBlocks(visibleLines(text));
  return blocks.some(({ name, isEdit }) => name || isEdit) || prose.some((line) => deletionIn(line.text));
}
