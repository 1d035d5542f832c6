import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { readFiles } from '../src/agent/reply/files.js';
import { loadChain } from '../src/chain/load.js';
import { openModel } from '../src/models/open.js';
import { createTask } from '../src/run/job.js';
import { loadSettings } from '../src/settings/settings.js';
import { scratch, servedModel } from './support/command.js';
import { desk } from './support/desk.js';
import { repository } from './support/repository.js';
import { startStudio } from './support/studio.js';

const MiB = 2 ** 20;
const request = { messages: [{ role: 'user' as const, content: 'Go.' }], temperature: 0, maxTokens: 100, seed: 0 };
const open = (baseUrl: string) => openModel({ model: 'openai:scripted', baseUrl }, { home: scratch(), env: {} });
const chainWith = (prompt: string): string =>
  `phases: [{ name: a, steps: [{ kind: write, assistant: programmer, prompt: "${prompt}" }] }]\n`;

function sparse(path: string, bytes: number): void {
  writeFileSync(path, '');
  truncateSync(path, bytes);
}

test('a requirement may have 200,000 characters', async () => {
  const settings = await loadSettings({}, { cwd: scratch(), home: scratch(), env: {} });
  expect(createTask('word '.repeat(40_000), settings).requirement).toHaveLength(200_000);
  expect(() => createTask(`${'word '.repeat(40_000)}!`, settings)).toThrow('the limit is 200000');
});

test("a requirement that leaves no room in the model's window is refused before any call", async () => {
  const { build, server } = await desk();
  const { code, stderr } = await build(['Print a word. '.repeat(1000), '--window', '2048']);
  expect([code, server.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain('too many for the 2048-token window');
});

test.each([
  ['big.txt', MiB, ['build', '--file', 'big.txt'], '1 MiB'],
  ['big.log', 16 * MiB, ['incident', '--file', 'big.log'], '16 MiB'],
  ['surefoot.yaml', 64 * 1024, ['build', 'A greeter.'], '64 KiB'],
  ['big.yaml', MiB, ['build', 'A greeter.', '--chain', 'big.yaml'], '1 MiB'],
  ['big.jsonl', 64 * MiB, ['eval', 'big.jsonl', '--chain', 'single'], '64 MiB'],
])('%s is refused past %d bytes', async (file, limit, args, named) => {
  const { cwd, model, run } = await desk();
  sparse(join(cwd, file), limit + 1);
  const { code, stderr } = await run([...args, ...model]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`larger than ${named}`)]);
});

test.each([
  [['build', '--file', 'surefoot.yaml'], 'larger than 1 MiB'],
  [['build', 'A greeter.'], 'not a regular file'],
  [['chains', 'validate', './surefoot.yaml'], 'not a regular file'],
])('%j does not read a file without an end', async (args, cause) => {
  const { cwd, model, run } = await desk();
  symlinkSync('/dev/zero', join(cwd, 'surefoot.yaml'));
  const { code, stderr } = await run(args[0] === 'build' ? [...args, ...model] : args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test('a project is refused past 512 MiB, not counting files over 20 MiB', async () => {
  const { model, run, server } = await desk();
  const { dir } = repository({ 'main.py': 'print(1)\n' }, false);
  mkdirSync(join(dir, 'data'));
  sparse(join(dir, 'data/huge.py'), 4096 * MiB);
  const change = () => run(['change', 'Print 2.', '--repo', dir, '--max-tokens', '1', ...model]);
  expect((await change()).code).toBe(3);
  for (let n = 0; n < 26; n++) sparse(join(dir, `data/${n}.py`), 20 * MiB);
  expect(await change()).toMatchObject({ code: 2, stderr: expect.stringContaining('limit of 512 MiB') });
  expect(server.requests).toEqual([]);
});

const aliases = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
test.each([
  ['prompts that multiply', chainWith('{{> many.md}}'.repeat(100)), /more than 1000 prompts/],
  ['a large prompt many times', chainWith('{{> large.md}}'.repeat(5)), /4000000 characters/],
  ['aliases that multiply', ['a0: &a0 x', ...aliases].join('\n'), /Excessive alias count/],
  ['lists within lists', `phases: ${'['.repeat(100)}${']'.repeat(100)}`, /nest more than 8/],
  ['a list within itself', 'phases: &a [*a]', /nest more than 8/],
])('a chain with %s is refused', (_what, text, cause) => {
  const dir = scratch();
  const files = {
    'chain.yaml': text,
    'many.md': '{{> one.md}}'.repeat(100),
    'one.md': '',
    'large.md': 'a'.repeat(MiB),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  expect(() => loadChain('chain.yaml', dir)).toThrow(cause);
});

test.each([
  ['a'.repeat(4_000_001), 'over 4000000 characters'],
  ['```sh\nls\n```\n\n'.repeat(1001), 'more than 1000 code blocks'],
])('oversized reply %# gives no file', async (text, problem) => {
  const context = { existing: new Map(), expected: ['main.py'], parses: async () => true };
  expect(await readFiles({ text, finish: 'stop' }, context)).toMatchObject({
    files: [],
    problems: [expect.stringContaining(problem)],
  });
});

test('a reply from a server that ignores the output limit counts as cut off', async () => {
  const chunk = { choices: [{ index: 0, delta: { content: 'x'.repeat(1000) } }] };
  const { server } = await servedModel(() => ({ chunks: Array(500).fill(chunk), fault: 'stall' }));
  const { text, finish } = await (await open(server.url)).complete(request);
  expect([text.length, finish]).toEqual([201_000, 'length']);
});

test("a server's answer without an end is given up for good", async () => {
  const comment = Buffer.from(`:${' '.repeat(60_000)}\n`);
  function* endless(): Generator<Buffer> {
    for (;;) yield comment;
  }
  const server = createServer(({ url }, response) => {
    if (url === '/v1/chat/completions') Readable.from(endless()).pipe(response);
    else response.writeHead(404).end();
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  const model = await open(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
  await expect(model.complete(request)).rejects.toMatchObject({
    kind: 'provider',
    message: expect.stringContaining('more than 8 MiB'),
  });
});

test('the studio reads a body of 2 MiB, and refuses a larger one whether or not it names its length', async () => {
  const { origin, token, api } = await startStudio({ cwd: scratch(), home: scratch(), env: {} });
  const body = '{"text": ""}'.padEnd(2 * MiB);
  expect(await (await api('/runs', body)).text()).toContain('requirement is empty');
  expect((await api('/runs', `${body} `)).status).toBe(413);
  const streamed = await fetch(`${origin}/api/runs`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${token}` },
    body: new Blob([body, ' ']).stream(),
    duplex: 'half',
  });
  expect(streamed.status).toBe(413);
});
