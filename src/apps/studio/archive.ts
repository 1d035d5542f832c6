import { type Zippable, zipSync } from 'fflate';
import { HTTPException } from 'hono/http-exception';
import type { RunSummary } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { patchOfTurn, wholeProject } from '../../run/turns.js';

const unix = 3;

/** The whole project as a run left it. It comes from the journal, so the folder may since have changed or gone. */
export async function archive(store: Store, { run, status, repo, startedAt }: RunSummary): Promise<Uint8Array> {
  if (status !== 'finished') throw new HTTPException(409, { message: `Run ${run} has delivered nothing yet.` });
  const entries: Zippable = {};
  for (const { path, mode, bytes } of await wholeProject(store, run))
    entries[`${run}/${path}`] = [bytes, { os: unix, attrs: Number.parseInt(mode, 8) << 16, mtime: startedAt }];
  const patch = repo ? await patchOfTurn(store, run) : undefined;
  if (patch?.length) entries[`${run}.patch`] = patch;
  return zipSync(entries);
}
