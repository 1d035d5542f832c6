import { expect, test, vi } from 'vitest';
import { hashBytes, hashValue } from '../core/hash.js';
import { openWorkspace } from './workspace.js';

const contents = new Map<string, Uint8Array>();
const get = vi.fn(async (hash: string) => contents.get(hash)!);
const workspace = openWorkspace({
  get,
  async put(content) {
    contents.set(hashBytes(content), Buffer.from(content));
    return hashBytes(content);
  },
});

test('reads text files in order, under any name, and fetches each only once', async () => {
  const texts: [string, string][] = [
    ['10', ''],
    ['9', 'a\n'],
    ['__proto__', 'b'],
    ['constructor', 'c'],
  ];
  const written = await workspace.write({}, [['a.png', Uint8Array.of(255, 0)], ...texts.toReversed()]);
  const snapshot = JSON.parse(JSON.stringify(written));
  expect([...(await workspace.read(snapshot))]).toEqual(texts);
  get.mockClear();
  await workspace.read(snapshot);
  expect(get).not.toHaveBeenCalled();
});

test('equal content is an equal snapshot, however it came about', async () => {
  const both = await workspace.write({}, Object.entries({ b: '2', a: '#!/bin/sh' }));
  const one = await workspace.write(both, [['b', null]]);
  expect(hashValue(one)).toBe(hashValue(await workspace.write({}, [['a', '#!/bin/sh']])));
  expect([both.a?.executable, both.b?.executable]).toEqual([true, false]);
});

test('refuses a path that was not checked', async () => {
  await expect(workspace.write({}, [['../x', '']])).rejects.toMatchObject({ kind: 'usage' });
});
