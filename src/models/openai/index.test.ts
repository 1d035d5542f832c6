import { expect, it } from 'vitest';
import { startOpenAiServer } from '../../../test/support/openai-server.js';
import { openModel } from '../open.js';

it('streams a reply', async () => {
  const server = await startOpenAiServer(() => 'hello there');
  const model = await openModel({ model: 'openai:scripted', baseUrl: server.url }, { home: '', env: {} });
  const request = { messages: [], temperature: 0, maxTokens: 9, seed: 1 };
  expect(await model.complete(request)).toMatchObject({ text: 'hello there', tokens: [{ end: 5 }, { end: 11 }] });
  expect((await model.complete(request, { enough: () => true })).finish).toBe('early');
  await server.close();
});
