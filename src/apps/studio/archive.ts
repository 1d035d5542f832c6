import { basename } from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { HTTPException } from 'hono/http-exception';
import type { RunSummary } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { patchOfTurn, wholeProject } from '../../run/turns.js';
import { presentFiles } from './present.js';
import { folderOf } from './shapes.js';

const unix = 3;

/** The whole project as it is `now`, or else from the journal, as the run left it. */
export async function archive(store: Store, summary: RunSummary, now: boolean): Promise<Uint8Array> {
  const { run, status, repo, startedAt } = summary;
  if (status !== 'finished') throw new HTTPException(409, { message: `Run ${run} has delivered nothing yet.` });
  const present = now ? await presentFiles(store, run) : undefined;
  const folder = present ? basename(folderOf(summary)) : run;
  const entries: Zippable = {};
  for (const { path, mode, bytes } of present ?? (await wholeProject(store, run)))
    if (bytes)
      entries[`${folder}/${path}`] = [bytes, { os: unix, attrs: Number.parseInt(mode, 8) << 16, mtime: startedAt }];
  const patch = repo && !present ? await patchOfTurn(store, run) : undefined;
  if (patch?.length) entries[`${run}.patch`] = patch;
  return zipSync(entries);
}
