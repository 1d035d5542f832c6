import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { streamSSE } from 'hono/streaming';
import { shippedChains } from '../../chain/load.js';
import { isError, messageOf, SurefootError } from '../../core/error.js';
import type { RunSummary } from '../../core/result.js';
import type { Store } from '../../journal/store.js';
import { requestStop } from '../../run/execute.js';
import type { HostOptions } from '../../run/host.js';
import { build, resume } from '../../run/start/build.js';
import { change } from '../../run/start/change.js';
import { loadSettings } from '../../settings/settings.js';
import { archive } from './archive.js';
import { follow } from './follow.js';
import type { Launcher } from './launcher.js';
import { readCalibration, readEvaluation, readEvaluations } from './measures.js';
import { readConfidence, readOriginals, readRun, readRuns } from './read.js';
import { blobHash, eventId, jsonOf, parse, resumeBody, runQuery, startBody } from './requests.js';
import type { Choices } from './shapes.js';
import { sharedPage } from './share.js';

const mostBodyBytes = 2 * 1024 * 1024;

/** The routes of docs/openapi.yaml. */
export function createApi(store: Store, launcher: Launcher, host: HostOptions): Hono {
  const find = (id: string): Promise<RunSummary> =>
    store.summary(id).catch((error: unknown) => Promise.reject(isError(error, 'usage') ? notFound(error) : error));
  const tooLarge = (): never => {
    throw new HTTPException(413, { message: 'The request is larger than 2 MiB.' });
  };

  return new Hono()
    .use(bodyLimit({ maxSize: mostBodyBytes, onError: tooLarge }))
    .get('/choices', async (c) => {
      const { model = null } = await loadSettings({}, host);
      return c.json({ chains: shippedChains(), model } satisfies Choices);
    })
    .get('/starting', (c) => c.json(launcher.starting()))
    .get('/runs', async (c) => c.json(await readRuns(store, parse(runQuery, c.req.query()))))
    .post('/runs', async (c) => {
      const { text, repo, out, settings } = parse(startBody, await jsonOf(c.req));
      const run = await launcher.launch(text, (options) =>
        repo === undefined
          ? build(text, { ...options, out, settings })
          : change(text, { ...options, repo, out, settings }),
      );
      return c.json({ run }, 202);
    })
    .get('/runs/:id', async (c) => c.json(await readRun(store, await find(c.req.param('id')))))
    .get('/runs/:id/events', async (c) => {
      const { run } = await find(c.req.param('id'));
      const after = parse(eventId, c.req.header('last-event-id') ?? c.req.query('after') ?? 0);
      return streamSSE(c, (stream) => follow(store, run, after, stream));
    })
    .post('/runs/:id/stop', async (c) => {
      const { run, status } = await find(c.req.param('id'));
      if (status !== 'running') throw new HTTPException(409, { message: `Run ${run} is not running.` });
      await requestStop(store, run);
      return c.json({ run }, 202);
    })
    .post('/runs/:id/resume', async (c) => {
      const { run, status, requirement } = await find(c.req.param('id'));
      const given = parse(resumeBody, await jsonOf(c.req));
      if (status !== 'stopped') throw new HTTPException(409, { message: `Run ${run} is ${status}, not stopped.` });
      await launcher.launch(requirement, (options) => resume(run, { ...options, ...given }));
      return c.json({ run }, 202);
    })
    .get('/runs/:id/confidence', async (c) => c.json(await readConfidence(store, await find(c.req.param('id')))))
    .get('/runs/:id/originals', async (c) => c.json(await readOriginals(store, await find(c.req.param('id')))))
    .get('/runs/:id/archive', async (c) => {
      const { run } = await find(c.req.param('id'));
      return attachment(await archive(store, run), `${run}.zip`);
    })
    .get('/runs/:id/page', async (c) => {
      const { run } = await find(c.req.param('id'));
      return attachment(await sharedPage(store, run), `${run}.html`);
    })
    .get('/blobs/:hash', async (c) => {
      const hash = parse(blobHash, c.req.param('hash'));
      return attachment(await store.blobs.get(hash).catch((error: unknown) => Promise.reject(notFound(error))), hash);
    })
    .get('/calibration', async (c) => c.json(await readCalibration(store)))
    .get('/evaluations', async (c) => c.json(await readEvaluations(store)))
    .get('/evaluations/:id', async (c) => {
      const evaluation = await readEvaluation(store, c.req.param('id'));
      if (!evaluation) throw notFound(new SurefootError('usage', 'There is no such evaluation.'));
      return c.json(evaluation);
    });
}

function notFound(cause: unknown): HTTPException {
  return new HTTPException(404, { message: messageOf(cause), cause });
}

/** What a model wrote leaves only as bytes to save, never as something that a browser would show or run. */
function attachment(content: Uint8Array | string, name: string): Response {
  return new Response(content, {
    headers: { 'Content-Type': 'application/octet-stream', 'Content-Disposition': `attachment; filename="${name}"` },
  });
}
