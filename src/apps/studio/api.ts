import { HTTPException } from 'hono/http-exception';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { SurefootError } from '../../core/error.js';
import { withHome } from '../../core/paths.js';
import { requestStop } from '../../run/execute.js';
import { build, resume } from '../../run/start/build.js';
import { change, confirm, question } from '../../run/start/change.js';
import { archive } from './archive.js';
import { readChoices } from './choices.js';
import { follow } from './follow.js';
import { readCalibration, readEvaluation, readEvaluations } from './measures.js';
import { projectRoutes } from './project-routes.js';
import { readConfidence, readOriginals, readRun, readRuns, readUpdates } from './read.js';
import { attachment, notFound, parse, type Route, route } from './route.js';
import * as schemas from './schemas.js';
import { sharedPage } from './share.js';

export const routes: Route[] = [
  route({
    name: 'listRuns',
    method: 'get',
    path: '/runs',
    summary: 'Runs, newest first, each with the first 400 characters of its requirement',
    query: schemas.runQuery,
    answer: schemas.runList,
    handle: ({ store, query }) => readRuns(store, query),
  }),
  route({
    name: 'startRun',
    method: 'post',
    path: '/runs',
    summary: 'Start a build or, with `repo` or `after`, a change',
    description: 'Answers once the run is in the journal, which is after its model has loaded. The limit is 2 MiB.',
    body: schemas.startBody,
    answer: schemas.accepted,
    status: 202,
    async handle({ launcher, host, uploads, body: { text, settings, after, attended, ...given } }) {
      const [repo, out] = [given.repo, given.out].map((path) => path && withHome(path, host.env));
      const gone = (): never => {
        throw new SurefootError('usage', 'An attachment has expired.', { hint: 'Send the request again.' });
      };
      const attach = given.attach?.map((id) => uploads.get(id) ?? gone());
      const start = (repo ?? after) === undefined ? build : { change, question, confirm }[given.intent];
      return {
        run: await launcher.launch(text, (options) =>
          start(text, { ...options, repo, after, out, attach, attended, settings }),
        ),
      };
    },
  }),
  route({
    name: 'readRun',
    method: 'get',
    path: '/runs/:id',
    summary: "A run with its chain's outline and all its events",
    answer: schemas.runDetail,
    handle: async ({ store, run }) => readRun(store, await run()),
  }),
  route({
    name: 'readUpdates',
    method: 'get',
    path: '/runs/:id/updates',
    summary: 'What has happened in a run since the event `after`',
    query: z.object({ after: schemas.whole.default(0) }),
    answer: schemas.updates,
    handle: async ({ store, run, query }) => readUpdates(store, await run(), query.after),
  }),
  route({
    name: 'followRun',
    method: 'get',
    path: '/runs/:id/events',
    summary: 'Follow a run as server-sent events',
    description: `The stream stays open while the run is running or stopped, and ends once it has finished. Each \`data\` is JSON.

- \`journal\`: an Event. Its \`id\` is its \`seq\`; send the last one back to go on with none lost or repeated.
- \`text\`: the whole text so far of each reply in flight, by key. It replaces the one before.
- \`summary\`: the Summary, at first and whenever it changes.`,
    headers: z.object({ 'Last-Event-ID': schemas.whole.optional() }),
    query: z.object({ after: schemas.whole.default(0).describe('Used without the header.') }),
    answer: 'text/event-stream',
    async handle({ c, store, query, run }) {
      const { run: id } = await run();
      const after = parse(schemas.whole, c.req.header('last-event-id') ?? query.after);
      return streamSSE(c, (stream) => follow(store, id, after, stream));
    },
  }),
  route({
    name: 'stopRun',
    method: 'post',
    path: '/runs/:id/stop',
    summary:
      'Ask whichever process holds the run to stop it, resumably, or cancel its wait for a person; otherwise 409',
    answer: schemas.accepted,
    status: 202,
    async handle({ store, run: find }) {
      const { run, status, stop } = await find();
      if (status === 'running') await requestStop(store, run);
      else if (stop?.kind !== 'paused') throw new HTTPException(409, { message: `Run ${run} is not running.` });
      else {
        const journal = await store.journal(run);
        const cancelled = { kind: 'interrupted', message: 'Cancelled while it waited.' } as const;
        await journal.append({ type: 'run.stopped', stop: cancelled }).finally(() => journal.release());
      }
      return { run };
    },
  }),
  route({
    name: 'resumeRun',
    method: 'post',
    path: '/runs/:id/resume',
    summary: 'Continue a run, or answer its pause; 409 unless it is stopped',
    body: schemas.resumeBody,
    answer: schemas.accepted,
    status: 202,
    async handle({ launcher, host, body, run: find }) {
      const { run, status, requirement } = await find();
      if (status !== 'stopped') throw new HTTPException(409, { message: `Run ${run} is ${status}, not stopped.` });
      const out = body.out && withHome(body.out, host.env);
      await launcher.launch(requirement, (options) => resume(run, { ...options, ...body, out }));
      return { run };
    },
  }),
  ...projectRoutes,
  route({
    name: 'readConfidence',
    method: 'get',
    path: '/runs/:id/confidence',
    summary: 'The confidence map of the delivered code, or else of the latest',
    answer: schemas.confidence,
    handle: async ({ store, run }) => readConfidence(store, await run()),
  }),
  route({
    name: 'readOriginals',
    method: 'get',
    path: '/runs/:id/originals',
    summary: 'For a change, the text that each touched file had at the start',
    answer: z.record(z.string(), z.string()).describe('Path to text; empty for a build.'),
    handle: async ({ store, run }) => readOriginals(store, await run()),
  }),
  route({
    name: 'downloadResult',
    method: 'get',
    path: '/runs/:id/archive',
    summary: 'The whole project as a zip, with the patch of a change; 409 until the run has finished',
    query: schemas.momentQuery,
    answer: 'application/octet-stream',
    async handle({ store, query, run: find }) {
      const summary = await find();
      return attachment(await archive(store, summary, query.at === 'now'), `${summary.run}.zip`);
    },
  }),
  route({
    name: 'downloadPage',
    method: 'get',
    path: '/runs/:id/page',
    summary: 'The page that `show --html` writes',
    answer: 'application/octet-stream',
    async handle({ store, run: find }) {
      const { run } = await find();
      return attachment(await sharedPage(store, run), `${run}.html`);
    },
  }),
  route({
    name: 'readBlob',
    method: 'get',
    path: '/blobs/:hash',
    summary: 'A file, prompt or screenshot that an event names',
    answer: 'application/octet-stream',
    async handle({ c, store }) {
      const hash = parse(schemas.blobHash, c.req.param('hash'));
      return attachment(await store.blobs.get(hash).catch((error: unknown) => Promise.reject(notFound(error))), hash);
    },
  }),
  route({
    name: 'listStarting',
    method: 'get',
    path: '/starting',
    summary: 'Runs of this studio whose model is still loading',
    answer: schemas.starting,
    handle: async ({ launcher }) => launcher.starting(),
  }),
  route({
    name: 'readChoices',
    method: 'get',
    path: '/choices',
    summary: 'What the form for a new run offers',
    answer: schemas.choices,
    handle: ({ host }) => readChoices(host),
  }),
  route({
    name: 'listCalibration',
    method: 'get',
    path: '/calibration',
    summary: 'Calibration profiles, first those that the gate uses',
    answer: schemas.profiles,
    handle: ({ store }) => readCalibration(store),
  }),
  route({
    name: 'listEvaluations',
    method: 'get',
    path: '/evaluations',
    summary: 'Evaluations, newest first',
    answer: schemas.evaluations,
    handle: ({ store }) => readEvaluations(store),
  }),
  route({
    name: 'readEvaluation',
    method: 'get',
    path: '/evaluations/:id',
    summary: "An evaluation's report, without the results of each task",
    answer: schemas.evaluation,
    async handle({ c, store }) {
      const evaluation = await readEvaluation(store, c.req.param('id') ?? '');
      if (!evaluation) throw notFound('There is no such evaluation.');
      return evaluation;
    },
  }),
];
