import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { beforeAll, describe, expect, test } from 'vitest';
import { lacks, startRedis } from '../../../test/support/services.js';
import type { Model, ModelRequest } from '../../core/model.js';
import { withBudget, withRate } from './limits.js';

const request: ModelRequest = { messages: [], temperature: 0, maxTokens: 10, seed: 0 };

/** A call may cost $3, and does cost $1. */
function modelThat(onCall: () => void): Model {
  const complete = async (): Promise<unknown> => {
    onCall();
    await sleep(20);
    return { usage: { costUsd: 1 } };
  };
  return { profile: { spec: 'openai:x' }, count: async () => 1, price: () => 3, complete } as unknown as Model;
}

describe.skipIf(lacks('redis-server'))('limits over three connections to Redis', () => {
  let clients: Redis[];
  beforeAll(async () => {
    const redis = await startRedis();
    clients = [0, 1, 2].map(() => new Redis(redis.url));
    return () => {
      for (const client of clients) client.disconnect();
      return redis.stop();
    };
  });

  test('calls side by side use a cap up to the last one that surely fits', async () => {
    let spent = 0;
    const models = clients.map((redis) =>
      withBudget(
        modelThat(() => spent++),
        redis,
        { id: 'one', maxCost: 10 },
      ),
    );
    const calls = await Promise.allSettled(
      models.flatMap((model) => Array.from({ length: 7 }, () => model.complete(request))),
    );
    expect(spent).toBe(8);
    expect(calls.filter((call) => call.status === 'rejected' && call.reason.kind === 'provider')).toHaveLength(13);
  });

  test('nine calls at 600 a minute cannot begin within less than 800 ms', async () => {
    const began = Date.now();
    let last = 0;
    const models = clients.map((redis) =>
      withRate(
        modelThat(() => (last = Date.now())),
        redis,
        { openai: 600 },
      ),
    );
    await Promise.all(models.flatMap((model) => [0, 1, 2].map(() => model.complete(request))));
    expect(last - began).toBeGreaterThanOrEqual(800);
  });
});
