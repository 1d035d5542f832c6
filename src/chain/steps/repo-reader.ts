import { isTestPath } from '../../agent/context/map.js';
import type { Reader } from '../../agent/converse.js';
import type { Memory } from '../../agent/dialogue.js';
import { readBlocks } from '../../agent/reply/blocks.js';
import { visibleLines } from '../../agent/reply/lines.js';
import type { Origin } from '../../core/events.js';
import type { Context } from '../context.js';
import type { State } from '../state.js';
import { codeReader } from './code-reader.js';

type ChangeReader = Reader<unknown> & { kept: ReadonlyMap<string, string | null>; origins: Origin[] };

/**
 * Reads a change to an existing project: edits to any file, whole versions of those that were shown, new files,
 * and lines of the form `DELETE path`. `expected` holds the files that the reply needs room for.
 */
export async function projectOrder(
  memory: Memory,
  state: State,
  context: Context,
): Promise<{ expected: string[]; reader: ChangeReader }> {
  const { workspace } = context.effects;
  const existing = await workspace.files(state.working.snapshot);
  const likeliest = memory.focus[0]?.path ?? state.target.entry;
  const expected = memory.fixed.alternative ? [likeliest, String(memory.fixed.alternative)] : [likeliest];
  const notShown = [...existing.keys()].filter((path) => memory.files.get(path) !== existing.get(path));
  const locked = context.task.repo?.editTests !== true;

  async function objection(path: string, text: string | null): Promise<string | null> {
    const judges = isTestPath(path) || testSettings(path, text ?? '') !== testSettings(path, existing.get(path) ?? '');
    if ((locked && judges) || Object.hasOwn(state.suite.files, path))
      return `That change to ${path} would alter the tests or their settings, which you may not do. Change the program.`;
    return workspace.refusal(path);
  }

  const kept = new Map<string, string | null>();
  const origins: Origin[] = [];
  const reader: ChangeReader = {
    kept,
    origins,
    async read(reply) {
      const current = new Map([...existing, ...[...kept].filter((file): file is [string, string] => file[1] !== null)]);
      const files = codeReader({ existing: current, expected: [likeliest], barred: () => null });
      const reading = await files.read({ ...reply, unseen: new Set([...reply.unseen, ...notShown]) });
      const deleted = deletions(reply.text).filter((path) => existing.has(path));
      const objections: string[] = [];
      for (const [path, text] of [...deleted.map((path) => [path, null] as const), ...files.kept]) {
        const problem = await objection(path, text);
        if (problem) objections.push(problem);
        else kept.set(path, text);
      }
      origins.push(...files.origins.filter(({ path }) => kept.has(path)));
      // A barred file beside a real change is dropped without another call.
      if (kept.size === 0 && objections.length > 0) return { problem: objections.join('\n') };
      const onlyDeletes = deleted.length > 0 && !/```|<<<<<<</.test(reply.text);
      return onlyDeletes ? { solution: kept } : reading;
    },
  };
  return { expected, reader };
}

function deletions(reply: string): string[] {
  const { prose } = readBlocks(visibleLines(reply));
  return prose.flatMap(({ text }) => /^DELETE:? (\S.*)$/.exec(text.replace(/[`*]/g, '').trim())?.[1] ?? []);
}

/** The part of a project's own settings file that says how its tests are run. */
function testSettings(path: string, text: string): string {
  if (/(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/.test(path)) {
    const sections = text.split(/^(?=\[)/m).filter((section) => /^\[tool[.:]pytest/.test(section));
    return sections.map((section) => section.trim()).join('\n');
  }
  if (!/(?:^|\/)package\.json$/.test(path)) return '';
  try {
    const { scripts = {}, jest, mocha, ava } = JSON.parse(text);
    const tests = Object.entries(scripts).filter(([name]) => /^(?:pre|post)?test|^type-?check/.test(name));
    return [...tests, jest, mocha, ava].map((setting) => JSON.stringify(setting)).join('');
  } catch {
    return '';
  }
}
