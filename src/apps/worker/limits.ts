import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { SurefootError } from '../../core/error.js';
import type { Model } from '../../core/model.js';
import { providerOf } from '../../settings/settings.js';
import type { Budget } from './queue.js';
import { DAY_S, prefix } from './queue.js';

// Limits that hold across workers. Each is one atomic script, by Redis's clock.

/** Takes the turn and returns 0, or returns the milliseconds until the next one. */
const TAKE_TURN = `
  if redis.call('SET', KEYS[1], 1, 'NX', 'PX', ARGV[1]) then return 0 end
  return math.max(1, redis.call('PTTL', KEYS[1]))`;

/** The hash holds `spent`, and "amount deadline" for each call in flight. A dead worker's call counts as spent. */
const RESERVE = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local call, amount, cap = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
  local fields, reserved = redis.call('HGETALL', KEYS[1]), 0
  for i = 1, #fields, 2 do
    if fields[i] == call then return 'granted' end
    local held, deadline = string.match(fields[i + 1], '(%S+) (%S+)')
    if held and tonumber(deadline) < now then
      redis.call('HDEL', KEYS[1], fields[i])
      redis.call('HINCRBYFLOAT', KEYS[1], 'spent', held)
    elseif held then reserved = reserved + held end
  end
  local spent = tonumber(redis.call('HGET', KEYS[1], 'spent') or 0)
  if spent + amount > cap then return 'spent' end
  if spent + reserved + amount > cap then return 'wait' end
  redis.call('HSET', KEYS[1], call, ARGV[2] .. ' ' .. (now + ARGV[4]))
  redis.call('EXPIRE', KEYS[1], ARGV[5])
  return 'granted'`;

const SETTLE = `if redis.call('HDEL', KEYS[1], ARGV[1]) == 1 then redis.call('HINCRBYFLOAT', KEYS[1], 'spent', ARGV[2]) end`;

const LONGEST_CALL_MS = 10 * 60_000;

/** Spaces the calls to a provider evenly. `rates` are calls a minute, by provider. */
export function withRate(model: Model, redis: Redis, rates: Record<string, number>): Model {
  const provider = providerOf(model.profile.spec);
  const perMinute = rates[provider];
  if (!perMinute) return model;
  const complete: Model['complete'] = async (request, options) => {
    for (;;) {
      const waitMs = await redis.eval(TAKE_TURN, 1, `${prefix}:rate:${provider}`, Math.ceil(60_000 / perMinute));
      if (waitMs === 0) return model.complete(request, options);
      await sleep(Number(waitMs), undefined, { signal: options?.signal });
    }
  };
  return { ...model, complete };
}

/** Reserves the most that a call can cost before it is made, so that calls side by side cannot pass the cap. */
export function withBudget(model: Model, redis: Redis, budget: Budget | undefined): Model {
  if (!budget) return model;
  const key = `${prefix}:budget:${budget.id}`;
  const complete: Model['complete'] = async (request, options = {}) => {
    const most = model.price(await model.count(request.messages, request.tools), request.maxTokens);
    if (most === null) {
      throw new SurefootError('usage', `The price of ${model.profile.spec} is unknown, so a cost cap cannot be held.`);
    }
    const call = randomUUID();
    for (;;) {
      const answer = await redis.eval(RESERVE, 1, key, call, most, budget.maxCost, LONGEST_CALL_MS, 90 * DAY_S);
      if (answer === 'granted') break;
      if (answer === 'spent') {
        // Like a spent quota, and unlike the run's own cap, this says nothing about the run.
        throw new SurefootError('provider', `The next reply does not fit under the shared cap of $${budget.maxCost}.`, {
          hint: 'Continue with a higher cap.',
        });
      }
      await sleep(200, undefined, { signal: options.signal });
    }

    // A call that was refused is free. One that broke off has a cost that nobody reported.
    let cost = 0;
    const onText = (text: string): void => {
      cost = most;
      options.onText?.(text);
    };
    try {
      const reply = await model.complete(request, { ...options, onText });
      cost = reply.usage.costUsd ?? most;
      return reply;
    } finally {
      // Not awaited: a reply that is paid for must reach the journal even while Redis is away.
      redis.eval(SETTLE, 1, key, call, options.signal?.aborted ? most : cost).catch(() => undefined);
    }
  };
  return { ...model, complete };
}
