import { expect, test } from 'vitest';
import { capture } from '../../../test/support/cli.js';
import { createLog } from './log.js';
import { queueOptions } from './options.js';
import { receiverOf } from './webhook.js';
import { parseWorkerFlags, type WorkerFlags } from './worker-flags.js';

test('without a queue there are no options, and a key is refused', () => {
  expect(queueOptions({})).toEqual({});
  expect(() => queueOptions({}, { key: 'k' })).toThrow('needs a queue');
});

test.each<[WorkerFlags, string]>([
  [{ concurrency: '0' }, '--concurrency'],
  [{ port: 'x' }, '--port'],
  [{ stallTime: '30' }, '--stall-time'],
  [{ rate: ['opnai=5'] }, 'opnai'],
  [{ offer: ['openai:x=nowhere'] }, 'http'],
])('the flags %j are refused by name', (flags, named) => {
  expect(() => parseWorkerFlags(flags, '/')).toThrow(named);
});

test('a webhook needs a secret', () => {
  expect(() => receiverOf({ SUREFOOT_WEBHOOK_URL: 'http://127.0.0.1/hook' })).toThrow('SUREFOOT_WEBHOOK_SECRET');
});

test('the log hides secrets that a message quotes', () => {
  const stream = capture();
  const env = { OPENAI_API_KEY: 'sk-"quoted"-key', SUREFOOT_QUEUE_URL: 'redis://:long-password@127.0.0.1' };
  createLog(stream, env).warn({ reason: `${env.OPENAI_API_KEY} long-password ${env.SUREFOOT_QUEUE_URL}` }, 'failed');
  expect(JSON.parse(stream.text)).toMatchObject({ level: 'warn', reason: '[hidden] [hidden] [hidden]' });
});
