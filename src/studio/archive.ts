import { type Zippable, zipSync } from 'fflate';
import { HTTPException } from 'hono/http-exception';
import type { Store } from '../store/store.js';
import { filesOf } from '../workspace/workspace.js';

const unix = 3;

/** The delivered files as a zip. They come from the journal, so the output folder may since have changed or gone. */
export async function archive(store: Store, run: string): Promise<Uint8Array> {
  const finished = (await store.events(run)).findLast((event) => event.type === 'run.finished');
  if (!finished) throw new HTTPException(409, { message: `Run ${run} has delivered nothing yet.` });
  const entries: Zippable = {};
  for (const [path, { hash, executable }] of filesOf(finished.report.snapshot)) {
    const mode = executable ? 0o100755 : 0o100644;
    entries[`${run}/${path}`] = [await store.blobs.get(hash), { os: unix, attrs: mode << 16, mtime: finished.at }];
  }
  const patch = finished.report.change?.patch;
  if (patch) entries[`${run}.patch`] = await store.blobs.get(patch.blob);
  return zipSync(entries);
}
