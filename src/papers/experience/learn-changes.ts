import { renderFiles, renderInterfaces } from '../../agent/code-view.js';
import { clip } from '../../agent/template.js';
import type { Recorded } from '../../core/events.js';
import type { Blobs, Files } from '../../core/snapshot.js';
import { openWorkspace } from '../../project/workspace.js';
import { languageFor } from '../../toolchains/index.js';
import type { Embedder } from '../embeddings/index.js';
import type { Lesson } from './entry.js';
import { graphOf, type Node, nodeValues, runs, type ShortcutRule, shortcutsOf, shortestPath } from './graph.js';
import type { Change } from './learn-teacher.js';
import type { Lazy } from './store.js';

/** A shortcut that has no instruction yet. */
type Unwritten = Change & Pick<Lesson, 'language' | 'outline' | 'gain'>;

const mostFailures = 3;

/** A finished run's shortcuts, or the reason why it has none. */
export async function shortcutsIn(
  events: Recorded[],
  rule: ShortcutRule,
  blobs: Blobs,
  embedder: Lazy<Embedder>,
): Promise<Unwritten[] | string> {
  const task = events.find((event) => event.type === 'run.started')?.task;
  const report = events.find((event) => event.type === 'run.finished')?.report;
  if (!task || !report) return 'it has not finished';
  if (task.repo) return 'it worked on an existing project';
  const language = languageFor(report.target.language);
  const isCode = (path: string): boolean =>
    (language.isSource(path) || /\.(?:html|css|js|sql)$/.test(path)) && !language.isTest(path);
  const path = shortestPath(graphOf(events, isCode));
  const last = path.at(-1);
  if (!last || !runs(last)) return 'its program was not shown to work';
  if (path.length < 3 && !rule.adjacent) return 'its first program was the last';

  const files = await Promise.all(path.map(({ code }) => openWorkspace(blobs).read(code)));
  const texts = files.map((each) => renderFiles(each));
  const { requirement } = task;
  const [taskVector = [], ...vectors] = await (await embedder.get()).embed([requirement, ...texts]);
  const values = nodeValues(
    path.map((node, at) => ({ runs: runs(node), vector: vectors[at] ?? [] })),
    taskVector,
  );
  const shortcuts = shortcutsOf(values, rule).map(async ({ from, to, gain }) => {
    const [before, after] = [differing(files[from], files[to]), differing(files[to], files[from])];
    return {
      ...{ requirement, language: language.name, gain, failures: failuresOf(path.slice(from, to)) },
      ...{ before: renderFiles(before), after: renderFiles(after), outline: await renderInterfaces(after) },
    };
  });
  const found = (await Promise.all(shortcuts)).filter(({ after }) => after !== '');
  return found.length > 0 ? found : `no shortcut gains ${rule.minGain}`;
}

function differing(files: Files = new Map(), other: Files = new Map()): Files {
  return new Map([...files].filter(([path, text]) => other.get(path) !== text));
}

function failuresOf(nodes: Node[]): string[] {
  const first = nodes.flatMap(({ checks }) => checks?.find(({ status }) => status === 'fail') ?? []);
  return [...new Set(first.map(({ title, detail }) => `${title}: ${clip(detail, 300)}`))].slice(0, mostFailures);
}
