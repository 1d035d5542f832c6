import { join } from 'node:path';
import type { Effects } from '../core/effects.js';
import { hashValue } from '../core/hash.js';
import { createAsk } from './ask.js';
import { createConsult } from './consult.js';
import type { Host } from './host.js';
import { createInstall } from './install.js';
import type { Recorder } from './recorder.js';
import type { Settings } from './settings.js';
import type { World } from './world.js';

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
    consult: createConsult(recorder, workspace, join(host.home, 'paused', recorder.summary().run), host.feedback),
    async check(key, checkRequest, signal) {
      const request = hashValue([checkRequest, world.task.testCommand]);
      const earlier = recorder.recorded('check', request);
      if (earlier) return earlier.result;
      const began = Date.now();
      const result = await checker.check(checkRequest, signal);
      // Programs that an interrupt ended have not failed.
      signal.throwIfAborted();
      await recorder.emit({ type: 'check', key, request, result, ms: Date.now() - began });
      return result;
    },
  };
}
