import { join } from 'node:path';
import type { Effects } from '../../core/effects.js';
import { createDraw } from '../../papers/art/effect.js';
import type { Settings } from '../../settings/settings.js';
import type { Host } from '../host.js';
import type { World } from '../world.js';
import { createAsk } from './ask.js';
import { createConsult } from './consult.js';
import { createInstall } from './install.js';
import type { Recorder } from './recorder.js';
import { once } from './recorder.js';

/** Wires the opened world to the journal. */
export function createEffects(world: World, recorder: Recorder, settings: Settings, host: Host): Effects {
  const { modelFor, checker, workspace } = world;
  return {
    workspace,
    emit: recorder.emit,
    profile: (role) => modelFor(role).profile,
    count: (role, messages) => modelFor(role).count(messages),
    ask: createAsk(modelFor, recorder, settings),
    install: createInstall(checker.install, recorder, settings.install, host.consent),
    draw: createDraw(recorder, settings, host.env),
    consult: createConsult(
      recorder,
      workspace,
      // The answer may reach another worker, so none may keep a folder of its own.
      host.deliverLater ? undefined : join(host.home, 'paused', recorder.summary().run),
      host.feedback,
    ),
    threshold: (role, estimator, subtask) =>
      world.thresholds(modelFor(role).profile.spec, estimator, subtask).threshold,
    check: (key, request, signal) =>
      once(recorder, { type: 'check', key }, [request, world.task.testCommand], signal, () =>
        checker.check(request, signal),
      ),
    async experience(key, role, wanted, signal) {
      const { pools } = world;
      const head = { type: 'experience', key, pool: wanted.pool } as const;
      return pools && once(recorder, head, [role, wanted], signal, () => pools.recall(wanted, modelFor(role)));
    },
    lookUp: (key, query, limits, signal) =>
      once(recorder, { type: 'lookup', key, query }, [query, limits], signal, async () => {
        const passages = await world.retriever.lookUp(query, { ...limits, signal });
        for (const message of world.notices.splice(0)) await recorder.emit({ type: 'notice', key: 'lookup', message });
        return passages;
      }),
  };
}
