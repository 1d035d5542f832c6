import type { Model } from '../../core/model.js';
import type { Task } from '../../core/task.js';
import type { Records } from '../../journal/store.js';
import type { Host } from '../../run/host.js';
import type { Settings } from '../../settings/settings.js';
import type { Passage } from '../gate/events.js';
import type { Source } from '../gate/retrieval/index.js';
import type { Entry } from './entry.js';
import type { Experience, Recollection } from './events.js';
import { examplesOf, isSameRequirement, type Match, nearest } from './pools.js';
import { embedderOf, storedEntries } from './store.js';

/** The pools as one run sees them. They are a source for the gate too. */
export interface Pools extends Source {
  /** The nearest entry that is above the floor and fits the budget. */
  recall(wanted: Recollection, model: Model): Promise<Experience | null>;
}

/** With the default encoder, a requirement comes to about 0.45 of a like task's instruction and 0.15 of another's. */
const defaults = { experienceFloor: 0.35, experienceTokens: 800 };
/** However large the budget, the task at hand keeps most of a small window. */
const windowShare = 0.2;
/** Each costs a count, which may be a request. */
const mostTried = 3;

export async function openPools(task: Task, settings: Settings, records: Records, host: Host): Promise<Pools> {
  const { experienceFloor, experienceTokens, holdOut } = { ...defaults, ...settings };
  const isOwn = ({ requirement }: Entry): boolean => isSameRequirement(requirement, task.requirement);
  const entries = (await storedEntries(records)).filter((entry) => !(holdOut && isOwn(entry)));
  if (entries.length === 0) {
    host.onEvent?.({ type: 'notice', message: 'There is no experience to use. "surefoot learn" gathers it.' });
  }
  const embedder = embedderOf(host);

  async function matches({ pool, language, text }: Recollection): Promise<Match[]> {
    const candidates = entries.filter((entry) => entry.language === language);
    if (candidates.length === 0) return [];
    const { name, embed } = await embedder.get();
    const [vector = []] = await embed([text]);
    const comparable = candidates.filter((entry) => entry.embedder === name);
    return nearest(comparable, pool, vector, experienceFloor).slice(0, mostTried);
  }

  return {
    name: 'the experience of earlier runs',
    close: embedder.close,
    async recall(wanted, model) {
      const budget = Math.min(experienceTokens, model.profile.window * windowShare);
      for (const { entry, similarity } of await matches(wanted)) {
        for (const text of examplesOf(entry, wanted.pool)) {
          if ((await model.count([{ role: 'user', content: text }])) <= budget)
            return { id: entry.id, similarity, text };
        }
      }
      return null;
    },
    async search({ language, text }) {
      return (await matches({ pool: 'assistant', language, text })).slice(0, 1).map(({ entry }) => passageOf(entry));
    },
  };
}

/** Passages are short, so only a small program comes with its instruction. */
function passageOf({ id, instruction, after }: Entry): Passage {
  const text = after.length <= 500 ? `${instruction}\n${after}` : instruction;
  return { source: 'experience', title: 'What worked in an earlier project', text, location: id };
}
