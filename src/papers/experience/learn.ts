import { SurefootError } from '../../core/error.js';
import type { RunUsage } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { type HostOptions, hostOf, withStore } from '../../run/host.js';
import { loadSettings, type SettingsInput } from '../../settings/settings.js';
import type { Embedder } from '../embeddings/index.js';
import { entryOf, idOf } from './entry.js';
import { defaultRule, type ShortcutRule } from './graph.js';
import { shortcutsIn } from './learn-changes.js';
import { createTeacher, type Teacher } from './learn-teacher.js';
import { embedderOf, entriesKind, type Lazy, storedEntries } from './store.js';

interface LearnOptions extends HostOptions, Partial<ShortcutRule> {
  /** Ids, or the starts of ids. By default every run. */
  runs?: string[];
  settings?: SettingsInput;
  onRun?(learned: LearnedRun): void;
}

export interface LearnedRun {
  run: string;
  /** The ids of the new entries. */
  added: string[];
  /** Why it gave nothing, or less than it might have. */
  note: string | null;
}

export interface Learned {
  runs: LearnedRun[];
  /** How many entries there are now. */
  entries: number;
  usage: RunUsage;
}

/** What `learn` remembers of a run, so that it is not paid for twice and what was pruned stays pruned. */
interface Studied extends ShortcutRule {
  ids: string[];
}
const studiedKind = 'experience-run';

/** Fills the pools from finished runs. Each entry is stored as it is made, so learning that stops can be run again. */
export async function learn(options: LearnOptions = {}): Promise<Learned> {
  const host = hostOf(options);
  const { minGain = defaultRule.minGain, adjacent = defaultRule.adjacent } = options;
  const teacher = createTeacher(await loadSettings(options.settings ?? {}, host), host);
  const embedder = embedderOf(host);
  try {
    return await withStore(host, async (store) => {
      const named = await Promise.all((options.runs ?? []).map((id) => store.summary(id)));
      const runs: LearnedRun[] = [];
      for (const { run, status } of named.length > 0 ? named : (await store.runs()).reverse()) {
        host.signal.throwIfAborted();
        const learned =
          status === 'finished'
            ? await study(run, { minGain, adjacent }, store, teacher, embedder)
            : { run, added: [], note: 'it has not finished' };
        runs.push(learned);
        options.onRun?.(learned);
      }
      return { runs, entries: (await storedEntries(store.records)).length, usage: teacher.usage };
    });
  } catch (error) {
    if (!host.signal.aborted) throw error;
    const hint = 'What was learned is kept. Run learn again to go on.';
    throw new SurefootError('interrupted', 'Learning was interrupted.', { hint });
  } finally {
    await Promise.allSettled([teacher.close(), embedder.close()]);
  }
}

async function study(
  run: string,
  rule: ShortcutRule,
  store: Store,
  teacher: Teacher,
  embedder: Lazy<Embedder>,
): Promise<LearnedRun> {
  const { records } = store;
  const earlier = await records.get<Studied>(studiedKind, run);
  if (earlier?.minGain === rule.minGain && earlier.adjacent === rule.adjacent) {
    return { run, added: [], note: 'it was learned from before' };
  }
  const shortcuts = await shortcutsIn(await store.events(run), rule, store.blobs, embedder);
  if (typeof shortcuts === 'string') return { run, added: [], note: shortcuts };

  const ids = new Set(earlier?.ids);
  const added: string[] = [];
  let unwritten = 0;
  for (const shortcut of shortcuts) {
    const id = idOf(shortcut);
    if (!ids.has(id) && !(await records.get(entriesKind, id))) {
      const written = await teacher.instruct(shortcut);
      if (!written) {
        unwritten++;
        continue;
      }
      const { failures: _failures, ...change } = shortcut;
      await records.put(entriesKind, id, await entryOf({ ...change, ...written, run }, await embedder.get()));
      added.push(id);
    }
    ids.add(id);
  }
  // Another model may manage what this one could not, so such a run is not yet done with.
  await records.put(studiedKind, run, { ...(unwritten === 0 && rule), ids: [...ids] });
  if (unwritten > 0) return { run, added, note: `the model wrote no instruction for ${unwritten} of its shortcuts` };
  return { run, added, note: added.length > 0 ? null : 'its shortcuts are known' };
}
