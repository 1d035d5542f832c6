import { SurefootError } from '../../core/error.js';
import type { Repository } from '../../core/repository.js';
import { onlyJudges } from '../../core/repository.js';
import type { Attachment, Task } from '../../core/task.js';
import type { Store } from '../../journal/store.js';
import { homeOf } from '../../project/branch.js';
import { commitOf } from '../../project/git.js';
import { readFolder } from '../../project/pin.js';
import { readCommit } from '../../project/revisions.js';
import type { Settings } from '../../settings/settings.js';
import { definitionOf } from '../job.js';
import { isKept, placeOf, turnOf, turnsOf, whatWasSaid, withTurns } from '../turns.js';

type Folder = Awaited<ReturnType<typeof readFolder>>;

/** What a request takes over from the run that it follows. */
export interface Sequel {
  after: NonNullable<Task['after']>;
  dir: string;
  /** Undefined while the conversation has only had questions. */
  place: Pick<Repository, 'deliver' | 'branch'> | undefined;
  /** The next change is written into the folder. */
  inFolder: boolean;
  /** The data that was attached before, which the checks may need again. */
  data: Attachment[];
  target: Task['target'] | undefined;
  /** The settings, with the earlier model and test command where none is set. */
  inherit(settings: Settings): Settings;
  /** The last good state, with whatever the user has done to it since. */
  read(wanted: Parameters<typeof readFolder>[1]): Promise<Folder>;
}

export async function sequelTo(id: string, store: Store): Promise<Sequel> {
  const { run, first = run, task, status, out } = await turnOf(store, id);
  if (onlyJudges(task.repo))
    throw new SurefootError('usage', `Run ${run} only judged a change, so it left nothing to go on from.`, {
      hint: 'Leave out --after.',
    });
  if (status !== 'finished')
    throw new SurefootError('usage', `Run ${run} has not finished.`, {
      hint: `Finish it with: surefoot resume ${run}`,
    });
  const turns = await turnsOf(store, run);
  const place = await placeOf(turns);
  const home = place?.deliver === 'commit' ? await homeOf(place.dir, place.branch) : undefined;
  const dir = home?.dir ?? place?.dir ?? task.repo?.dir ?? out;
  const kept = turns.filter(isKept);
  const installed = turns
    .flatMap(({ report }) => report?.packages ?? [])
    .filter(({ status }) => status === 'installed');
  const earlier = (await definitionOf(store.blobs, await store.events(run))).settings;

  async function read({ isSource, ...words }: Parameters<typeof readFolder>[1]): Promise<Folder> {
    // What the team wrote is no private file, though git may not track it yet.
    const written = new Set(kept.flatMap(({ report }) => Object.keys(report?.snapshot ?? {})));
    const live = await readFolder(dir, { ...words, isSource: (path) => written.has(path) || isSource(path) });
    const files = new Map(live.files.map((file) => [file.path, file]));
    if (home && !home.inFolder && live.git) {
      const head = await commitOf(dir, `refs/heads/${home.branch}`);
      const committed = new Map((await readCommit(dir, head ?? '')).map((file) => [file.path, file]));
      const named = live.git.untracked?.named.filter((path) => !committed.has(path)) ?? [];
      const beside = live.files.filter(({ path, hidden }) => !committed.has(path) && (hidden || named.includes(path)));
      const git = { ...live.git, head, uncommitted: [], untracked: { named, others: live.git.untracked?.others ?? 0 } };
      return { git, files: [...committed.values(), ...beside] };
    }
    const patches = kept.filter(({ applied, report }) => !applied && report?.change && !report.change.applied);
    const inPatches = place?.deliver === 'patch' || (place?.deliver === 'branch' && !live.git);
    for (const { path, after } of inPatches ? await withTurns(store, patches, async () => files) : [])
      after ? files.set(path, after) : files.delete(path);
    return { git: live.git, files: [...files.values()] };
  }

  return {
    after: { run, first, said: whatWasSaid(turns), packages: [...new Set(installed.map(({ name }) => name))] },
    ...{ dir, place, read, inFolder: home?.inFolder === true, target: kept.at(-1)?.report?.target },
    // A turn that failed is often asked for again.
    data: turns
      .filter((turn) => kept.includes(turn) || (turn.run === run && turn.verdict === 'failed'))
      .flatMap(({ task }) => task.attachments?.filter(({ kind }) => !kind.startsWith('image')) ?? []),
    inherit: (settings) => ({
      ...settings,
      ...(!settings.model &&
        !settings.baseUrl && {
          model: earlier.model,
          baseUrl: earlier.baseUrl,
          profile: { ...earlier.profile, ...settings.profile },
          roles: { ...earlier.roles, ...settings.roles },
        }),
      testCmd: settings.testCmd ?? earlier.testCmd,
    }),
  };
}
