import { renderFiles } from '../../agent/code-view.js';
import { once } from '../../run/effects/recorder.js';
import type { Extension } from '../../run/extension.js';
import { count, flag, numeric } from '../../settings/schema.js';
import type { Experience, Recollection } from './events.js';

declare module '../../settings/schema.js' {
  interface AddedSettings {
    /** Show each party its nearest experience, if that is at least this similar and within this many tokens. */
    experience?: boolean;
    experienceFloor?: number;
    experienceTokens?: number;
  }
}

declare module '../../settings/settings.js' {
  interface Settings {
    /** Set by evaluations: what was learned on this very requirement is never used. */
    holdOut?: boolean;
  }
}

declare module '../../core/effects.js' {
  interface Effects {
    /** The nearest experience that this role's model has room for. Absent unless experience is switched on. */
    experience?(key: string, role: string, wanted: Recollection, signal: AbortSignal): Promise<Experience | null>;
  }
}

export const experience: Extension = {
  settings: {
    experience: { schema: flag, isHarmless: true },
    experienceFloor: {
      schema: numeric('a number from 0 to 1', (value) => value >= 0 && value <= 1).describe(
        'the least cosine similarity of a worked example (default: 0.35)',
      ),
      isHarmless: true,
    },
    experienceTokens: {
      schema: count.describe('the budget for one, at most a fifth of the window (default: 800)'),
      isHarmless: true,
    },
  },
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
