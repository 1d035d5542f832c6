import { renderFiles } from '../../agent/code-view.js';
import { once } from '../../run/effects/recorder.js';
import type { Extension } from '../../run/extension.js';
import type { Experience, Recollection } from './events.js';

declare module '../../core/effects.js' {
  interface Effects {
    /** The nearest experience that this role's model has room for. Absent unless experience is switched on. */
    experience?(key: string, role: string, wanted: Recollection, signal: AbortSignal): Promise<Experience | null>;
  }
}

export const experience: Extension = {
  async open(run) {
    if (!run.settings.experience) return { effects: () => ({}) };
    const { openPools } = await import('./recall.js');
    const pools = await openPools(run.task, run.settings, run.store.records, run.host);
    // The gate closes its sources.
    run.sources = [...(run.sources ?? []), pools];
    return {
      effects: (recorder, modelFor) => ({
        experience: (key, role, wanted, signal) =>
          once(recorder, { type: 'experience', key, pool: wanted.pool }, [role, wanted], signal, () =>
            pools.recall(wanted, modelFor(role)),
          ),
      }),
    };
  },

  /** Co-reasoning: whoever instructs or reviews looks for code like this, and whoever writes for an instruction like this. */
  async example({ craft, memory, effects, signal }, party, role, key) {
    if (!craft || !effects.experience) return '';
    const pool = craft.work === 'review' ? 'instructor' : party;
    const { failures, findings } = memory.reports;
    const instruction = [memory.fixed.requirement, failures, findings].filter(Boolean).join('\n');
    const text = (pool === 'instructor' && renderFiles(memory.files)) || instruction;
    const found = await effects.experience(
      `${key}/experience`,
      role.id,
      { pool, language: craft.language, text },
      signal,
    );
    return found?.text ?? '';
  },
};
