import { join } from 'node:path';
import { confidenceOf } from '../../confidence/of-run.js';
import type { CoreEffects, Effects } from '../../core/effects.js';
import { openShell } from '../../proof/shell.js';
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
  const ask = createAsk(modelFor, recorder, settings);
  const own: CoreEffects = {
    workspace,
    emit: recorder.emit,
    profile: (role) => modelFor(role).profile,
    count: (role, messages, tools) => modelFor(role).count(messages, tools),
    async ask(...given) {
      const reply = await ask(...given);
      const calls = reply.parts?.flatMap((part) => (part.type === 'tool-call' ? part.arguments : [])) ?? [];
      workspace.hear([reply.text, ...calls].join('\n'));
      return reply;
    },
    install: createInstall(checker, recorder, settings.install, host.consent, world.task.after?.packages),
    format: checker.format,
    ...createConsult(
      recorder,
      workspace,
      // The answer may reach another worker, so none may keep a folder of its own.
      host.deliverLater ? undefined : join(host.home, 'paused', recorder.summary().run),
      host.feedback,
      host.attended || settings.interactive,
    ),
    blobs: recorder.blobs,
    use: (call, asked, signal, perform) =>
      once(recorder, { type: 'tool', ...call }, [call.key, asked], signal, async () => {
        signal.throwIfAborted();
        await recorder.emit({ type: 'tool.started', ...call });
        return perform();
      }),
    openShell: (signal) => (mayRunCommands(settings) ? openShell(checker, workspace, signal) : null),
    async doubts(snapshot) {
      const { review } = await confidenceOf(recorder.events, recorder.blobs, snapshot);
      return review.map(({ path, line, start, end, confidence, alternatives }) => ({
        ...{ path, line, start, end },
        alternatives: alternatives.filter(({ probability }) => probability >= confidence / 10).map(({ text }) => text),
      }));
    },
    check: (key, request, signal) =>
      once(recorder, { type: 'check', key }, [request, world.task.testCommand], signal, () =>
        checker.check(request, signal),
      ),
  };
  return Object.assign(own, ...world.extensions.map((extension) => extension.effects(recorder, modelFor)));
}

/** Without a sandbox, a model's commands can read and send all that the user can. That takes a consent of its own. */
export function mayRunCommands({ sandbox, unconfinedRun }: Settings): boolean {
  return sandbox !== 'none' || unconfinedRun === true;
}
