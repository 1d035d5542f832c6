import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { file, team } from '../support/team.js';
import { registry } from './registry.js';
import { checkOf, reportOf, writes } from './support.js';

const requirement =
  'Write a JavaScript program that prints its argument in capitals.\n\n```\n$ node main.js hi\nHI\n```';
const using = (name: string, end = ''): string =>
  `const loud = require('${name}');\nconsole.log(loud(process.argv[2] ?? '')${end});\n`;
const plain = "console.log((process.argv[2] ?? '').toUpperCase());\n";
const fixPrompt = ({ calls }: ReturnType<typeof team>) => calls.find(({ key }) => key.includes('/fix/'))?.prompt;

test('consent is asked once for all candidates, and no install script reaches the host', async () => {
  const run = team(writes({ 'main.js': using('shout', " + '!'") }, { '/fix/': file('main.js', using('shout')) }));
  const { marker } = await registry(run.cwd);
  const consent = vi.fn(async () => true);
  const report = reportOf(await run.build(requirement, { consent }), 'passed');
  expect(fixPrompt(run)).toContain('HI!');
  expect(consent.mock.calls).toEqual([[['shout']]]);
  expect(report.packages).toEqual([{ name: 'shout', status: 'installed', version: '1.0.0' }]);
  expect(existsSync(marker)).toBe(false);
});

test.each([
  ['refused', vi.fn(async () => false)],
  ['out of reach', undefined],
])('with consent %s, the registry is never asked and the Programmer does without', async (_, consent) => {
  const run = team(
    writes({ 'main.js': using('shout') }, { '/fix/': [using('yell'), plain].map((text) => file('main.js', text)) }),
  );
  const { requests } = await registry(run.cwd);
  const report = reportOf(await run.build(requirement, { consent }), 'passed');
  expect(fixPrompt(run)).toContain('shout cannot be installed');
  expect([requests, report.packages]).toEqual([[], []]);
  if (consent) expect(consent).toHaveBeenCalledOnce();
});

test('a package that does not exist goes back to the Programmer', async () => {
  const run = team(writes({ 'main.js': using('made-up') }, { '/fix/': file('main.js', using('shout')) }));
  await registry(run.cwd);
  reportOf(await run.build(requirement, { settings: { install: true } }), 'passed');
  expect(fixPrompt(run)).toContain('no package named made-up');
  expect(JSON.parse(run.read('package.json')).dependencies).toEqual({ shout: '1.0.0' });
});

const api = 'Build an Express API in JavaScript. GET /ping answers pong.\n\n```\n$ curl localhost:3000/ping\npong\n```';
const bare = "require('node:http').createServer((_, response) => response.end('pong')).listen(3000);\n";

test('a program without the requested framework fails, although it meets the example', async () => {
  const report = reportOf(await team(writes({ 'main.js': bare })).build(api), 'failed');
  expect(checkOf(report, 'example:1')?.status).toBe('pass');
  expect(checkOf(report, 'static:framework')?.detail).toContain('asks for express');
});

test('a requested framework that is refused stays in the code, which is unproven', async () => {
  const main = "require('express')().get('/ping', (_, response) => response.send('pong')).listen(3000);\n";
  const run = team(writes({ 'main.js': main }, { '/fix/': file('main.js', bare) }));
  const report = reportOf(await run.build(api, { consent: async () => false }), 'unproven');
  expect(run.read('main.js')).toBe(main);
  expect(checkOf(report, 'example:1')?.detail).toContain('express, which was not agreed to');
  expect(report.commands.install).toBe('npm install');
});
