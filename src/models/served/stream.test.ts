import { expect, it, onTestFinished } from 'vitest';
import { startOpenAiServer } from '../../../test/support/openai-server.js';
import { openAiEndpoint } from '../openai/endpoint.js';
import { streamChunks } from './stream.js';

it.each([
  ['did not begin', false, { firstTokenMs: 20, stallMs: 1e6 }],
  ['stalled', true, { firstTokenMs: 1e6, stallMs: 20 }],
])('gives up on a server that %s', async (words, generated, patience) => {
  const server = await startOpenAiServer(() => ({ text: 'one', fault: 'stall' }));
  onTestFinished(server.close);
  const request = { path: '/chat/completions', body: { messages: [] }, framing: 'events', patience } as const;
  const drain = async (): Promise<void> => {
    for await (const _ of streamChunks(openAiEndpoint({}, server.url), request, (piece) => ({ piece, generated })));
  };
  await expect(drain()).rejects.toMatchObject({ kind: 'transient', message: expect.stringContaining(words) });
});
