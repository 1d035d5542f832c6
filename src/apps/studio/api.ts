import { HTTPException } from 'hono/http-exception';
import { streamSSE } from 'hono/streaming';
import { z } from 'zod';
import { shippedChains } from '../../chain/load.js';
import { withHome } from '../../core/paths.js';
import { requestStop } from '../../run/execute.js';
import { build, resume } from '../../run/start/build.js';
import { change, projectFolder } from '../../run/start/change.js';
import { loadSettings } from '../../settings/settings.js';
import { archive } from './archive.js';
import { follow } from './follow.js';
import { readCalibration, readEvaluation, readEvaluations } from './measures.js';
import { readConfidence, readOriginals, readRun, readRuns } from './read.js';
import { attachment, notFound, parse, type Route, route } from './route.js';
import * as schemas from './schemas.js';
import type { Choices } from './shapes.js';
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
    summary: 'Start a build or, with `repo`, a change',
    description: 'Answers once the run is in the journal, which is after its model has loaded. The limit is 2 MiB.',
    body: schemas.startBody,
    answer: schemas.accepted,
    status: 202,
    async handle({ launcher, host, body: { text, settings, ...folders } }) {
      const [repo, out] = [folders.repo, folders.out].map((path) => path && withHome(path, host.env));
      const run = await launcher.launch(text, (options) =>
        repo === undefined
          ? build(text, { ...options, out, settings })
          : change(text, { ...options, repo, out, settings }),
      );
      return { run };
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
    summary: 'Ask whichever process holds the run to stop it, resumably; 409 unless it is running',
    answer: schemas.accepted,
    status: 202,
    async handle({ store, run: find }) {
      const { run, status } = await find();
      if (status !== 'running') throw new HTTPException(409, { message: `Run ${run} is not running.` });
      await requestStop(store, run);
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
    summary: 'The delivered files as a zip, with the patch of a change; 409 until the run has finished',
    answer: 'application/octet-stream',
    async handle({ store, run: find }) {
      const { run } = await find();
      return attachment(await archive(store, run), `${run}.zip`);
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
    async handle({ host }): Promise<Choices> {
      const notices: string[] = [];
      const { model = null } = await loadSettings({}, { ...host, onEvent: ({ message }) => notices.push(message) });
      return { chains: shippedChains(), model, folder: await projectFolder(undefined, host.cwd), notices };
    },
  }),
  route({
    name: 'listCalibration',
    method: 'get',
    path: '/calibration',
    summary: "Calibration profiles, the user's and then the shipped ones",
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
