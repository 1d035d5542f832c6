import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openBucket } from './bucket.js';

/** Answers as S3 does to a key without `s3:ListBucket`: an absent object is denied, like a forbidden one. */
async function bucketAllowing(...methods: string[]): Promise<string> {
  const objects = new Map<string | undefined, Buffer>();
  const server = createServer(async (request, response) => {
    const { method = '', url } = request;
    const allowed = methods.includes(method) && (method === 'PUT' || objects.has(url));
    if (allowed && method === 'PUT') objects.set(url, await buffer(request));
    if (allowed) response.end(objects.get(url));
    else response.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://key:secret@127.0.0.1:${(server.address() as AddressInfo).port}/bucket`;
}

test('a key that may not list the bucket is enough', async () => {
  const bucket = await openBucket(await bucketAllowing('GET', 'PUT'), {});
  await bucket.put('one', Uint8Array.of(1));
  expect([await bucket.get('one'), await bucket.get('other')]).toEqual([Uint8Array.of(1), null]);
});

test.each(['GET', 'PUT'])('a key that may only %s is told what it needs', async (method) => {
  await expect(openBucket(await bucketAllowing(method), {})).rejects.toMatchObject({
    hint: expect.stringContaining('s3:GetObject'),
  });
});
