import { expect, test } from 'vitest';
import { replyOf } from '../../test/support/tokens.js';
import type { Recorded } from '../core/events.js';
import { hashBytes } from '../core/hash.js';
import type { Blobs } from '../core/snapshot.js';
import { packTokens } from '../journal/tokens.js';
import { storeBase } from '../project/base.js';
import { openWorkspace } from '../project/workspace.js';
import { confidenceOf } from './of-run.js';

test("in an existing project with CRLF, the project's own lines stay unmeasured when the model copies them", async () => {
  const kept = new Map<string, Uint8Array>();
  const blobs: Blobs = {
    get: async (hash) => kept.get(hash)!,
    async put(content) {
      kept.set(hashBytes(content), Buffer.from(content));
      return hashBytes(content);
    },
  };
  const base = await storeBase(blobs, null, [{ path: 'a.py', mode: '100644', bytes: Buffer.from('a = f()\r\n') }]);
  const { text, tokens } = replyOf('a =', [' f', 0.25], '()\nb =', [' g', 0.5], '()\n');
  const snapshot = await openWorkspace(blobs, base).write({}, [['a.py', text]]);
  const origins = [{ path: 'a.py', reply: 'r', spans: [{ replyStart: 0, fileStart: 0, length: text.length }] }];
  const events = [
    { type: 'run.started', task: { repo: { base } } },
    { type: 'ask', key: 'r', result: { text, tokens: await blobs.put(packTokens(tokens)) } },
    { type: 'revision', key: 'r', parent: {}, snapshot, paths: ['a.py'], origins },
  ].map((event, seq) => ({ ...event, seq })) as Recorded[];

  const { files } = await confidenceOf(events, blobs);
  expect(files[0]?.lines.map(({ confidence }) => confidence)).toEqual([null, expect.closeTo(0.5)]);
});
