import { SurefootError } from '../core/error.js';
import type { RunResult } from '../core/result.js';
import type { Job } from '../run/execute.js';
import type { Host } from '../run/host.js';
import { resultOf } from '../run/inspect.js';
import { publishChange } from '../run/publish.js';
import { publish } from '../run/work.js';
import type { Revision } from '../steps/state.js';
import { getJson } from '../store/json.js';
import type { Store } from '../store/store.js';
import { createWorkspace } from '../workspace/workspace.js';
import { stopOf } from './stops.js';

/** The result of a run that the workers are done with. A finished project is written to the submitter's folder. */
export async function collect(job: Job, store: Store, host: Host): Promise<RunResult> {
  const result = resultOf(await store.summary(job.run), await store.events(job.run));
  const { report, stop, usage } = result;
  // As in a local run, bad settings are an error.
  if (stop?.kind === 'usage' && usage.calls === 0) throw new SurefootError('usage', stop.message, { hint: stop.hint });
  if (!report?.revisions && !report?.change) return result;

  const notify = async (message: string): Promise<void> => host.onEvent?.({ type: 'notice', message });
  try {
    if (!report.revisions) return { ...result, out: job.out, report: await publishChange(job, report, store.blobs) };
    const revisions = await getJson<Revision[]>(store.blobs, report.revisions);
    const published = await publish(job, { report, revisions }, createWorkspace(store.blobs), notify);
    return { ...result, out: job.out, report: published };
  } catch (error) {
    return { ...result, status: 'stopped', verdict: null, report: null, stop: stopOf(error) };
  }
}
