import { expect, test } from 'vitest';
import { noSandbox } from '../../sandbox/on-host.js';
import type { Bench } from '../bench.js';
import { runCommand } from './run-command.js';

const bench = {
  project: { dir: '/nowhere', files: new Map() },
  sandbox: noSandbox,
  toolchain: { boxSetup: async () => ({ project: '', limits: { outputBytes: 1000 } }) },
} as unknown as Bench;

test.each([
  ['exit 1', false],
  ['kill -SEGV $$', true],
  ['yes', true],
])('whether %j was cut short', async (line, cutShort) => {
  expect(await runCommand({ dir: '.', line }, bench)).toMatchObject({ passed: false, cutShort });
});
