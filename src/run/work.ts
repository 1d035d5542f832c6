import { adjust } from '../chain/adjust.js';
import { createContext, runChain } from '../chain/runner.js';
import { isError } from '../core/error.js';
import type { Report } from '../core/result.js';
import { initialState } from '../steps/state.js';
import { findExamples } from '../verify/examples.js';
import { deliver } from '../workspace/deliver.js';
import { withinTime } from './budget.js';
import { conclude } from './conclude.js';
import { createEffects } from './effects.js';
import type { Job } from './execute.js';
import type { Host } from './host.js';
import type { Recorder } from './recorder.js';
import type { World } from './world.js';

/** The chain, then the verdict, then delivery. */
export async function work(job: Job, world: World, recorder: Recorder, host: Host): Promise<Report> {
  const { run, task, out, definition } = job;
  const { settings } = definition;
  const chain = adjust(definition.chain, settings);
  const effects = createEffects(world, recorder, settings, host);
  const attended = settings.interactive === true;
  const context = createContext(chain, { task, effects, attended, signal: host.signal }, recorder.checkpoints);

  const start = initialState(task.target, findExamples(task.requirement, task.target));
  const state = await withinTime(settings, recorder.summary(), host.signal, (signal) =>
    runChain(chain, start, { ...context, signal }),
  ).catch(async (error: unknown) => {
    if (!isError(error, 'budget') || settings.atCap !== 'deliver') throw error;
    await recorder.emit({ type: 'notice', key: 'cap', message: `${error.message} The work so far is delivered.` });
    return (await recorder.latestState()) ?? start;
  });

  const { report, revisions } = await conclude(state, chain.deliver, { ...context, key: 'verdict' });
  const { git } = await deliver({ dir: out, run, workspace: world.workspace, revisions });
  const message = 'git is not installed, so the project has no history.';
  if (!git) await recorder.emit({ type: 'notice', key: 'delivery', message });
  return report;
}
