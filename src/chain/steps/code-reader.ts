import type { Reader } from '../../agent/converse.js';
import { readFiles } from '../../agent/reply/files.js';
import { isApproval } from '../../agent/reply/markers.js';
import type { Origin } from '../../core/events.js';
import type { Files } from '../../core/snapshot.js';
import { languageOfPath } from '../../toolchains/index.js';

interface CodeOrder {
  existing: Files;
  /** The files asked for. Those that do not exist yet have to come. */
  expected: string[];
  /** Why the writer may not write this path, or null if it may. */
  barred(path: string): string | null;
}

export async function parses(path: string, text: string): Promise<boolean> {
  return (await languageOfPath(path)?.parses(path, text)) ?? true;
}

/** Reads files from a dialogue's replies. Whole files are kept from one turn to the next, so only the rest is asked for again. */
export function codeReader({
  existing,
  expected,
  barred,
}: CodeOrder): Reader<Files> & { kept: Files; origins: Origin[] } {
  const kept = new Map<string, string>();
  const origins: Origin[] = [];
  return {
    kept,
    origins,
    async read(reply) {
      const lacking = (): string[] => expected.filter((path) => !existing.has(path) && !kept.has(path));
      const wanted = lacking().length > 0 ? lacking() : expected;
      const found = await readFiles(reply, {
        existing: new Map([...existing, ...kept]),
        expected: wanted,
        drafts: new Set(existing.keys()),
        parses,
      });
      const problems = [...found.problems];
      const refusals: string[] = [];
      for (const { path, text, edited, spans } of found.files) {
        if (text === existing.get(path)) continue;
        const refusal = barred(path);
        if (refusal) refusals.push(refusal);
        else if (!edited && reply.unseen.has(path)) {
          problems.push(`You had not seen all of ${path}, so your version was not used. Change it with an edit block.`);
        } else {
          kept.set(path, text);
          origins.push({ path, reply: reply.key, spans });
        }
      }

      const nothingToDo = found.files.length === 0 && existing.size > 0 && isApproval(reply.text);
      if (nothingToDo && lacking().length === 0) return { solution: kept };
      // A barred file beside a real change is dropped without another call.
      if (kept.size === 0) problems.push(...refusals);
      if (lacking().length > 0 && kept.size > 0) problems.push(`Still to write: ${lacking().join(', ')}.`);
      if (lacking().length > 0 && problems.length === 0) problems.push(`The reply has no ${lacking().join(', ')}.`);
      if (problems.length === 0) return { solution: kept };
      if (kept.size > 0) problems.push(`These are kept, so do not send them again: ${[...kept.keys()].join(', ')}.`);
      return { problem: problems.join('\n') };
    },
  };
}
