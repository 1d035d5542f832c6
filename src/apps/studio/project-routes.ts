import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { applyTurn, undoTurn } from '../../run/turns.js';
import { readConversation } from './conversation.js';
import { type Route, route } from './route.js';
import * as schemas from './schemas.js';

/** What a person does with a project between its runs. */
export const projectRoutes: Route[] = [
  route({
    name: 'readConversation',
    method: 'get',
    path: '/runs/:id/conversation',
    summary: 'The conversation that a run is a turn of, oldest first',
    answer: schemas.conversation,
    handle: async ({ store, run }) => readConversation(store, await run()),
  }),
  route({
    name: 'undoTurn',
    method: 'post',
    path: '/runs/:id/undo',
    summary: "Take a run's change back, and keep what was done since",
    answer: schemas.done,
    handle: async ({ store, run }) => undoTurn(store, (await run()).run),
  }),
  route({
    name: 'applyTurn',
    method: 'post',
    path: '/runs/:id/apply',
    summary: "Write a change that is on a branch or in a patch into the project's folder",
    answer: schemas.done,
    handle: async ({ store, run }) => applyTurn(store, (await run()).run),
  }),
  route({
    name: 'hasApp',
    method: 'get',
    path: '/runs/:id/app',
    summary: 'Whether the run left a page or a server that can be started',
    answer: z.object({ runs: z.boolean() }),
    handle: async ({ apps, run }) => ({ runs: await apps.canRun((await run()).run) }),
  }),
  route({
    name: 'startApp',
    method: 'post',
    path: '/runs/:id/app',
    summary: 'Start that page or server in the sandbox',
    query: schemas.momentQuery,
    answer: z
      .object({ id: z.string(), path: z.string() })
      .describe("It answers at `http://ID.localhost:PORT/PATH`, on the studio's port."),
    handle: async ({ apps, query, run }) => apps.start((await run()).run, query.at === 'now'),
  }),
  route({
    name: 'stopApp',
    method: 'post',
    path: '/apps/:app/stop',
    summary: 'Stop a running app, and throw its data away',
    answer: z.object({}),
    async handle({ apps, c }) {
      apps.stop(c.req.param('app') ?? '');
      return {};
    },
  }),
  route({
    name: 'upload',
    method: 'post',
    path: '/uploads',
    summary: 'Hold a file of up to 20 MiB in memory for ten minutes, to be attached to a request',
    body: schemas.uploadBody,
    mostMiB: 27,
    answer: z.object({ id: z.string() }),
    async handle({ uploads, body: { name, base64 } }) {
      const id = randomUUID();
      uploads.set(id, { name, bytes: Buffer.from(base64, 'base64') });
      return { id };
    },
  }),
  route({
    name: 'setKey',
    method: 'post',
    path: '/keys',
    summary: 'Use this key for runs that start or resume in this studio. It is stored nowhere',
    body: schemas.keyBody,
    answer: z.object({}),
    async handle({ host, body: { variable, value } }) {
      host.env[variable] = value;
      return {};
    },
  }),
];
