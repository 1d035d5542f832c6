import { expect, it, onTestFinished } from 'vitest';
import { startAnthropicServer } from '../../test/support/anthropic-server.js';
import { startOllamaServer } from '../../test/support/ollama-server.js';
import { startOpenAiServer } from '../../test/support/openai-server.js';
import { detectProviders } from './detect.js';

async function environment(): Promise<NodeJS.ProcessEnv> {
  const models = [
    { name: 'tiny-coder', billions: 0.5 },
    { name: 'vectors', capabilities: ['embedding'] },
    { name: 'huge:cloud', billions: 480 },
    { name: 'chatty', billions: 8 },
    { name: 'good-coder', billions: 7 },
  ];
  const data = [
    { id: 'gpt-8', created: 1 },
    { id: 'gpt-9', created: 2 },
    { id: 'gpt-9-mini', created: 3 },
    { id: 'gpt-9.1', created: 4, shutdown_date: '2027-01-14' },
    { id: 'gpt-image-9', created: 5 },
  ];
  const ollama = await startOllamaServer(() => '', { models });
  const anthropic = await startAnthropicServer(() => '', { key: 'sk-ant' });
  const openAi = await startOpenAiServer(() => '', { key: 'sk-open', routes: { '/v1/models': { data } } });
  for (const server of [ollama, anthropic, openAi]) onTestFinished(server.close);
  return {
    OLLAMA_HOST: ollama.url,
    ANTHROPIC_BASE_URL: anthropic.url,
    ANTHROPIC_API_KEY: 'sk-ant',
    OPENAI_BASE_URL: openAi.url,
    OPENAI_API_KEY: 'sk-open',
  };
}

it("suggests from each server's own list", async () => {
  expect(await detectProviders(await environment())).toMatchObject([
    { spec: 'ollama:good-coder', models: ['good-coder', 'chatty', 'tiny-coder', 'huge:cloud'] },
    { spec: 'anthropic:claude-sonnet-4-6', source: 'ANTHROPIC_API_KEY' },
    { spec: 'openai:gpt-9', models: ['gpt-9', 'gpt-8', 'gpt-9-mini', 'gpt-9.1'] },
  ]);
});

it('reports what is set but does not work', async () => {
  const stopped = await startOllamaServer(() => '');
  const env = { ...(await environment()), OLLAMA_HOST: stopped.url, ANTHROPIC_API_KEY: '', OPENAI_API_KEY: 'sk-wrong' };
  await stopped.close();
  const found = await detectProviders(env);
  expect(found).toMatchObject([
    { provider: 'ollama', spec: null, problem: expect.stringContaining('cannot be reached') },
    { provider: 'openai', spec: null, problem: expect.stringContaining('refused the key in OPENAI_API_KEY') },
  ]);
  expect(JSON.stringify(found)).not.toContain('sk-wrong');
});
