import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { build } from 'vite';
import { beforeAll, expect, test } from 'vitest';
import { openStore } from './open.js';

const root = fs.mkdtempSync(join(tmpdir(), 'store-processes-'));
const child = join(root, 'built/child.mjs');
const source = `
import { openStore } from ${JSON.stringify(resolve('src/journal/open.ts'))};
import { deliver } from ${JSON.stringify(resolve('src/project/deliver.ts'))};
import { openWorkspace } from ${JSON.stringify(resolve('src/project/workspace.ts'))};
const [home, run, count] = process.argv.slice(2);
try {
  const store = await openStore({ home });
  if (run === 'deliver') {
    const workspace = openWorkspace(store.blobs);
    const snapshot = await workspace.write({}, Array.from({ length: 40 }, (_, n) => ['lib/' + n, 'text']));
    console.log('ready');
    await deliver({ dir: '.', run, workspace, revisions: [{ snapshot, message: 'Write', author: 'A' }] });
  } else {
    const journal = await store.journal(run);
    await journal.append({ type: 'run.started', task: { requirement: 'r' }, out: 'o', chain: 'c', model: 'm' });
    for (let n = 0; n < Number(count); n++) {
      const { seq } = await journal.append({ type: 'notice', key: 'k', message: 'm' });
      await new Promise((written) => process.stdout.write(seq + '\\n', written));
    }
  }
} catch (error) {
  console.error(error.kind, error.message);
  process.exitCode = 1;
}`;

beforeAll(async () => {
  fs.symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
  fs.writeFileSync(join(root, 'child.js'), source);
  await build({ root, configFile: false, logLevel: 'error', build: { ssr: 'child.js', outDir: 'built' } });
  return () => fs.rmSync(root, { recursive: true });
});

test('six processes create one store at once, and each exits without closing it', async () => {
  const home = join(root, 'shared');
  await Promise.all([...'abcdef'].map((run) => execa('node', [child, home, run, '50'])));
  const store = await openStore({ home });
  for (const run of 'abcdef') expect(await store.events(run)).toHaveLength(51);
  await store.close();
});

test('kill -9 loses no acknowledged event and frees the lease at once', async () => {
  const home = join(root, 'killed');
  const writer = execa('node', [child, home, 'run', 'Infinity'], { reject: false });
  for await (const line of writer) if (line === '40') writer.kill('SIGKILL');
  const store = await openStore({ home });
  expect((await store.events('run')).length).toBeGreaterThanOrEqual(Number((await writer).stdout.split('\n').at(-1)));
  expect((await store.summary('run')).stop?.kind).toBe('crashed');
  await store.journal('run');
  await store.close();
});

test('a zombie holds no lease', async () => {
  const home = join(root, 'zombie');
  const parent = execa('sh', ['-c', 'node "$0" "$1" run 0 & exec sleep 60', child, home], { reject: false });
  const store = await openStore({ home });
  await expect.poll(async () => (await store.runs())[0]?.stop?.kind, { timeout: 20_000 }).toBe('crashed');
  parent.kill();
  await store.close();
});

test('a store that cannot grow gives a setup error and keeps what was acknowledged', async () => {
  const home = join(root, 'full');
  const limited = ['-c', 'ulimit -f 1000; exec node "$0" "$1" run Infinity', child, home];
  const { stdout, stderr } = await execa('sh', limited, { reject: false });
  expect(stderr).toMatch(/^setup .*disk is full/);
  const store = await openStore({ home });
  expect(await store.events('run')).toHaveLength(Number(stdout.split('\n').at(-1)));
  await store.close();
});

test.each([5, 30, 60, 100, 160, 250])(
  'a delivery to the current folder, killed after %i ms, is finished by the next',
  async (ms) => {
    const inDir = execa({ cwd: fs.mkdtempSync(join(root, 'out ')) });
    const args = [child, join(root, 'delivery'), 'deliver'];
    const first = inDir('node', args, { reject: false });
    for await (const _ready of first) await sleep(ms).then(() => first.kill('SIGKILL'));
    await inDir('node', args);
    expect((await inDir`ls -A`).stdout).toBe('.git\nlib');
    expect((await inDir`git status --porcelain`).stdout).toBe('');
    expect((await inDir`git ls-files`).stdout.split('\n')).toHaveLength(40);
  },
);
