import { expect, it, onTestFinished } from 'vitest';
import { startOpenAiServer } from '../../../test/support/openai-server.js';
import { chat } from '../openai/chat.js';
import { openAiEndpoint } from './endpoint.js';
import { type Call, streamPieces } from './stream.js';

it.each([
  ['did not begin', '', { firstTokenMs: 20, stallMs: 1e6 }],
  ['stalled', 'one', { firstTokenMs: 1e6, stallMs: 20 }],
])('gives up on a server that %s', async (words, text, patience) => {
  const server = await startOpenAiServer(() => ({ text, fault: 'stall' }));
  onTestFinished(server.close);
  const call: Call = (transport) => chat(transport, { model: 'scripted', messages: [], stream: true });
  const drain = async (): Promise<void> => {
    for await (const _ of streamPieces(openAiEndpoint({}, server.url), call, patience));
  };
  await expect(drain()).rejects.toMatchObject({ kind: 'transient', message: expect.stringContaining(words) });
});
