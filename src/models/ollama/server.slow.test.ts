import { beforeAll, describe, expect, test } from 'vitest';
import { testModel, testModelsDir } from '../../../test/support/local-model.js';
import { lacks, type Service, startOllama } from '../../../test/support/services.js';
import type { Model, ModelRequest } from '../../core/model.js';
import { obtain } from '../local/obtain.js';
import { type ModelChoice, openModel } from '../open.js';
import { withRetries } from '../retry.js';

const asking = (content: string, maxTokens = 12): ModelRequest => ({
  messages: [{ role: 'user', content }],
  temperature: 0,
  seed: 1,
  maxTokens,
});
const capital = asking('What is the capital of France? Answer in one sentence.');

describe.skipIf(lacks('ollama'))('a real Ollama', () => {
  let ollama: Service;
  beforeAll(async () => {
    ollama = await startOllama(await obtain(testModel, testModelsDir, {}));
    return ollama.stop;
  });
  const open = (profile: ModelChoice['profile'] = {}, name = 'tiny'): Promise<Model> =>
    openModel(
      { model: `ollama:${name}`, profile: { window: 512, ...profile } },
      { home: '', env: { OLLAMA_HOST: ollama.url } },
    );

  test('streams a reply with its probabilities and counts', async () => {
    const model = await open();
    const pieces: string[] = [];
    const reply = await model.complete(capital, { onText: (piece) => pieces.push(piece) });
    expect(model.profile).toMatchObject({ strength: 'weak', tools: false, images: false });
    expect(reply).toMatchObject({ text: expect.stringContaining('Paris'), usage: { estimated: false, costUsd: 0 } });
    expect(pieces.length).toBeGreaterThan(3);
    expect(reply.tokens?.map(({ start, end }) => reply.text.slice(start, end))).toEqual(pieces);
    expect((await model.complete({ ...capital, maxTokens: 2 })).finish).toBe('length');
  });

  test('refuses a model that it lacks, and a prompt that it would have to cut', async () => {
    await expect(open({}, 'absent')).rejects.toMatchObject({ kind: 'usage', hint: expect.stringContaining('tiny') });
    await expect((await open()).complete(asking('word '.repeat(2000)))).rejects.toMatchObject({ kind: 'overflow' });
  });

  test('refuses tools for this model, which then answers in text', async () => {
    const model = await open({ tools: true });
    const tools = [{ name: 'finish', description: 'Ends the work.', parameters: { type: 'object', properties: {} } }];
    expect((await model.complete({ ...capital, tools })).text).toContain('Paris');
    expect(model.profile.tools).toBe(false);
  });

  test('an outage in the middle of a reply is waited out', async () => {
    const model = await open();
    const problems: string[] = [];
    let restarted: Promise<void> | undefined;
    const onText = (): void => {
      restarted ??= ollama.restart();
    };
    const reply = await withRetries(
      () => model.complete(restarted ? capital : asking('Write a long story about a goat.', 400), { onText }),
      {
        signal: new AbortController().signal,
        baseMs: 10,
        onRetry: (problem) => restarted?.then(() => void problems.push(problem)),
      },
    );
    expect(reply.text).toContain('Paris');
    expect(problems).toEqual([expect.stringContaining('Ollama at')]);
  });
});
