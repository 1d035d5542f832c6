import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { Target } from '../../core/task.js';
import type { Store } from '../../journal/store.js';
import { storeBase } from '../../project/base.js';
import { openWorkspace } from '../../project/workspace.js';
import { type Bench, inBox } from '../../proof/bench.js';
import { createChecker } from '../../proof/checker.js';
import { lastLines } from '../../proof/probes/probe.js';
import { startServer } from '../../proof/probes/start-server.js';
import type { Host } from '../../run/host.js';
import { definitionOf } from '../../run/job.js';
import { withAttachments } from '../../run/start/attach.js';
import { turnOf } from '../../run/turns.js';
import { openSandbox } from '../../sandbox/open.js';
import type { Box } from '../../sandbox/sandbox.js';
import { languageFor } from '../../toolchains/index.js';
import { presentFiles } from './present.js';
import { filesSite, type Site, serverSite } from './site.js';

/** The programs that run for the page's frame. Each answers at `<id>.localhost`, so its id is its origin and its token. */
export interface RunningApps {
  /** Whether the run left a page or a server. */
  canRun(run: string): Promise<boolean>;
  /** The project as it is `now`, or as the run left it. */
  start(run: string, now: boolean): Promise<{ id: string; path: string }>;
  stop(id: string): void;
  /** The app that a request is addressed to. */
  at(request: IncomingMessage): Site | undefined;
  close(): Promise<void>;
}

/** A closed tab cannot stop its app, so the oldest gives way, and none lives for ever. */
const [mostAtOnce, lifetimeMs] = [4, 4 * 3_600_000];

export function runningApps(store: Store, host: Host): RunningApps {
  const apps = new Map<string, { site?: Site; stopper: AbortController }>();
  const living = new Set<Promise<unknown>>();
  const stop = (id: string): void =>
    apps.get(id)?.stopper.abort(new SurefootError('interrupted', 'The app was stopped.'));

  async function targetOf(run: string): Promise<Target | undefined> {
    const { task, report } = await turnOf(store, run);
    if (!report) return undefined;
    const files = await openWorkspace(store.blobs, task.repo?.base).files(report.snapshot);
    const kind = (await languageFor(report.target.language).kindOf(files)) ?? report.target.kind;
    return ['page', 'server'].includes(kind) && files.has(report.target.entry) ? { ...report.target, kind } : undefined;
  }

  /** Holds a box with the run's project, its secrets masked, for as long as `use` takes. */
  async function hold(
    run: string,
    now: boolean,
    signal: AbortSignal,
    use: (box: Box, bench: Bench) => Promise<void>,
  ): Promise<void> {
    const [{ task, report }, target] = await Promise.all([turnOf(store, run), targetOf(run)]);
    if (!report || !target) throw new SurefootError('usage', 'This turn left no page or server to run.');
    const { blobs } = store;
    const { settings } = await definitionOf(blobs, await store.events(run));
    // Whatever the run was allowed, a click on the page runs nothing unconfined.
    const sandbox = await openSandbox('auto', settings.allowHosts);
    const present = now ? await presentFiles(store, run) : undefined;
    const base = present ? await storeBase(blobs, null, present) : task.repo?.base;
    const workspace = withAttachments(openWorkspace(blobs, base), task, blobs);
    const checker = createChecker({ ...task, sandbox, workspace, blobs, cacheDir: join(host.home, 'cache') });
    const subject = { target, snapshot: present ? {} : report.snapshot, packages: report.packages, masked: true };
    const boxed = (bench: Bench): Promise<void> => inBox(bench, (box) => use(box, bench));
    await checker.lend(subject, boxed, signal).finally(checker.close);
  }

  function start(run: string, now: boolean): Promise<{ id: string; path: string }> {
    for (const old of [...apps.keys()].slice(0, 1 - mostAtOnce)) stop(old);
    const id = randomBytes(20).toString('hex');
    const stopper = new AbortController();
    const timer = setTimeout(stop, lifetimeMs, id).unref();
    apps.set(id, { stopper });
    return new Promise((resolve, reject) => {
      const life = hold(run, now, stopper.signal, async (box, bench) => {
        const { site, path } = await siteIn(box, bench);
        apps.set(id, { site, stopper });
        resolve({ id, path });
        if (!stopper.signal.aborted) await once(stopper.signal, 'abort');
      })
        .catch(reject)
        .finally(() => {
          clearTimeout(timer);
          apps.delete(id);
          living.delete(life);
        });
      living.add(life);
    });
  }

  return {
    canRun: async (run) => (await targetOf(run)) !== undefined,
    start,
    stop,
    at: ({ headers }) => apps.get(/^(\w+)\.localhost(:\d+)?$/.exec(headers.host ?? '')?.[1] ?? '')?.site,
    async close() {
      for (const id of apps.keys()) stop(id);
      await Promise.all(living);
    },
  };
}

async function siteIn(box: Box, { target, toolchain, project }: Bench): Promise<{ site: Site; path: string }> {
  if (target.kind === 'page' && !toolchain.start(project))
    return { site: filesSite(box), path: `/${encodeURI(project.entry)}` };
  const failure = await toolchain.ready?.(box, project, []);
  const started = failure ? { failure } : await startServer(box, toolchain, project, { lifetimeMs, waitMs: 60_000 });
  if (!('failure' in started)) return { site: serverSite(box, started), path: '/' };
  const { stdout, stderr } = started.failure;
  throw new SurefootError('usage', 'The app did not start.', {
    hint: `To have it mended, paste this into your next request:\n${lastLines(stderr || stdout) || 'It listens on no port.'}`,
  });
}
