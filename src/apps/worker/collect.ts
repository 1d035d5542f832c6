import { SurefootError } from '../../core/error.js';
import type { Report, RunResult } from '../../core/result.js';
import { stopOf } from '../../core/result.js';
import type { Revision } from '../../core/snapshot.js';
import { getJson } from '../../journal/json.js';
import type { Store } from '../../journal/store.js';
import type { Host } from '../../run/host.js';
import { resultOf } from '../../run/inspect.js';
import type { Job } from '../../run/job.js';
import { publish } from '../../run/publish.js';

/** The result of a run that the workers are done with. A finished project is written to the submitter's folder. */
export async function collect(job: Job, store: Store, host: Host): Promise<RunResult> {
  const result = resultOf(await store.summary(job.run), await store.events(job.run));
  const { report, stop, usage } = result;
  // As in a local run, bad settings are an error.
  if (stop?.kind === 'usage' && usage.calls === 0) throw new SurefootError('usage', stop.message, { hint: stop.hint });
  if (!report || result.undone) return result;
  try {
    return { ...result, out: job.out, report: await deliverHere(job, report, store, host) };
  } catch (error) {
    return { ...result, status: 'stopped', verdict: null, report: null, stop: stopOf(error) };
  }
}

async function deliverHere(job: Job, report: Report, { blobs, records }: Store, host: Host): Promise<Report> {
  const notify = async (message: string): Promise<void> => host.onEvent?.({ type: 'notice', message });
  const revisions = report.revisions ? await getJson<Revision[]>(blobs, report.revisions) : undefined;
  const delivered = await publish(job, { report, revisions }, blobs, notify);
  // The worker has closed the journal, and the next request must know where this one went.
  if (delivered.change) await records.put('delivery', job.run, delivered.change);
  return delivered;
}
