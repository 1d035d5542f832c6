import { type Zippable, zipSync } from 'fflate';
import { HTTPException } from 'hono/http-exception';
import type { Store } from '../../journal/store.js';
import { loadBase } from '../../project/base.js';
import { editsOf, patchOf } from '../../project/edits.js';
import { filesOf } from '../../project/workspace.js';

const unix = 3;

/** The delivered files as a zip. They come from the journal, so the output folder may since have changed or gone. */
export async function archive(store: Store, run: string): Promise<Uint8Array> {
  const events = await store.events(run);
  const finished = events.findLast((event) => event.type === 'run.finished');
  if (!finished) throw new HTTPException(409, { message: `Run ${run} has delivered nothing yet.` });
  const entries: Zippable = {};
  for (const [path, { hash, executable }] of filesOf(finished.report.snapshot)) {
    const mode = executable ? 0o100755 : 0o100644;
    entries[`${run}/${path}`] = [await store.blobs.get(hash), { os: unix, attrs: mode << 16, mtime: finished.at }];
  }
  const repo = events.find((event) => event.type === 'run.started')?.task.repo;
  // Made anew, since a worker records no patch.
  if (repo && finished.report.change?.files.length) {
    const base = await loadBase(store.blobs, repo.base);
    const edits = await editsOf(store.blobs, base, finished.report.snapshot);
    entries[`${run}.patch`] = Buffer.from(await patchOf(edits, base.git?.prefix ?? ''));
  }
  return zipSync(entries);
}
