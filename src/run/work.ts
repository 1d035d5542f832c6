import { adjust } from '../chain/adjust.js';
import { createContext, runChain } from '../chain/runner.js';
import { initialState } from '../chain/state.js';
import { isError } from '../core/error.js';
import type { Report } from '../core/result.js';
import { putJson } from '../journal/json.js';
import { findExamples, seemsToHaveExample } from '../spec/examples.js';
import { withinTime } from './budget.js';
import { concludeProject, projectState } from './change-report.js';
import { conclude } from './conclude.js';
import { createEffects } from './effects.js';
import type { Host } from './host.js';
import type { Job } from './job.js';
import { publishChange, publishProject } from './publish.js';
import type { Recorder } from './recorder.js';
import type { World } from './world.js';

const noExample =
  'No example in the requirement could be used as a check: one must show all its input, and not depend on chance or the clock. docs/verdicts.md has the forms.';

/** The chain, then the verdict, then delivery. */
export async function work(job: Job, world: World, recorder: Recorder, host: Host): Promise<Report> {
  const { task, definition } = job;
  const { settings } = definition;
  const chain = adjust(definition.chain, settings);
  const effects = createEffects(world, recorder, settings, host);
  const attended = settings.interactive === true;
  const context = createContext(chain, { task, effects, attended, signal: host.signal }, recorder.checkpoints);

  const start = task.repo
    ? await projectState(context, task.repo)
    : initialState(task.target, findExamples(task.requirement, task.target));
  if (task.seed) {
    const history = [{ snapshot: task.seed, message: 'Start from the existing code', author: 'User' }];
    start.working = { ...start.working, snapshot: task.seed, history };
  }
  for (const message of chain.remarks) await recorder.emit({ type: 'notice', key: 'chain', message });
  if (!task.repo && start.suite.cases.length === 0 && seemsToHaveExample(task.requirement))
    await recorder.emit({ type: 'notice', key: 'examples', message: noExample });
  const state = await withinTime(settings, recorder.summary(), host.signal, (signal) =>
    runChain(chain, start, { ...context, signal }),
  ).catch(async (error: unknown) => {
    if (!isError(error, 'budget') || settings.atCap !== 'deliver') throw error;
    await recorder.emit({ type: 'notice', key: 'cap', message: `${error.message} The work so far is delivered.` });
    return (await recorder.latestState()) ?? start;
  });

  if (task.repo) {
    const report = await concludeProject(state, chain.deliver, task.repo, { ...context, key: 'verdict' });
    return host.deliverLater ? report : publishChange(job, report, recorder.blobs);
  }
  const { report, revisions } = await conclude(state, chain.deliver, { ...context, key: 'verdict' });
  if (host.deliverLater) return { ...report, revisions: await putJson(recorder.blobs, revisions) };
  const notify = (message: string): Promise<void> => recorder.emit({ type: 'notice', key: 'delivery', message });
  return publishProject(job, { report, revisions }, world.workspace, notify);
}
