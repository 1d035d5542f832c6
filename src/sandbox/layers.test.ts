import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith, openForTest, sh } from '../../test/support/boxes.js';
import { bubblewrapSandbox } from './bubblewrap.js';
import { fillLayers, layerFolder } from './layers.js';
import { openSandbox } from './open.js';
import type { Box } from './sandbox.js';

const sandbox = await openSandbox('auto');
const onLinux = [
  ['in a user namespace', bubblewrapSandbox({ identity: 'user-namespace', sizesTmpfs: true })],
  ['without overlays', bubblewrapSandbox({ identity: 'user-namespace', sizesTmpfs: true, mounts: false })],
] as const;
const ways = [
  ['as found', sandbox],
  ['none', await openSandbox('none')],
  ...(process.platform === 'linux' ? onLinux : []),
] as const;

it.each(ways)('a layer can be written, and neither the host nor the next box sees it (%s)', async (_way, each) => {
  const from = await folderWith({ 'pkg/index.js': 'clean', 'gone/file': '' });
  const layers = [
    { from, at: 'web, app/node_modules' },
    { from, at: '~/.cache/tool' },
    { from: join(from, 'absent'), at: 'target' },
  ];
  const setup = { project: await folderWith({ 'web, app/main.js': '' }), layers, env: { CACHE: '~/.cache/tool' } };
  const box = await openForTest(each, setup);
  const spoil =
    'for d in "$CACHE" web*/node_modules; do echo bad >> "$d/pkg/index.js"; rm -r "$d/gone"; touch "$d/new"; done';
  expect(await box.run(sh(`set -e; ${spoil}; cat "$CACHE/pkg/index.js"`))).toMatchObject({
    code: 0,
    stdout: 'cleanbad\n',
  });
  expect(await box.changes()).toEqual([]);
  expect((await (await openForTest(each, setup)).run(sh('cat "$CACHE/pkg/index.js"; ls'))).stdout).toBe(
    'cleanweb, app\n',
  );
  expect(await readdir(from)).toEqual(['gone', 'pkg']);
  expect(await readFile(join(from, 'pkg/index.js'), 'utf8')).toBe('clean');
});

describe.runIf(process.platform === 'linux')('an overlay', () => {
  it.each([ways[0], onLinux[0]])('leaves no right to mount, and its writes count as disk (%s)', async (_way, each) => {
    const box = await openForTest(each, {
      layers: [{ from: await folderWith(), at: 'cache' }],
      limits: { diskBytes: 2 ** 21 },
    });
    const { stdout } = await box.run(sh('stat -f -c %T cache; grep CapEff /proc/self/status'));
    expect(stdout).toMatch(/^overlayfs\nCapEff:\s+0{15}[02]\n$/);
    expect((await box.run(sh('head -c 9000000 /dev/zero > cache/big'))).limit).toBe('disk');
  });

  it('is never the home folder', async () => {
    await expect(openForTest('auto', { layers: [{ from: homedir(), at: 'x' }] })).rejects.toThrow('home folder');
  });
});

describe('filling layers', () => {
  it('happens once, also when two ask together', async () => {
    const layer = { from: layerFolder(await folderWith(), 'tool', ['lock']), at: '~/cache' };
    let fills = 0;
    const work = async (box: Box) => void (await box.run(sh(`mkdir ~/cache; printf ${++fills} > ~/cache/made`)));
    await Promise.all([1, 2].map(() => fillLayers(sandbox, { project: '' }, [layer], work)));
    await fillLayers(sandbox, { project: '' }, [layer], work);
    expect(fills).toBe(1);
    expect(await readFile(join(layer.from, 'made'), 'utf8')).toBe('1');
  });

  it('keeps nothing of work that failed', async () => {
    const layer = { from: layerFolder(await folderWith(), 'tool', 1), at: 'cache' };
    await expect(fillLayers(sandbox, { project: '' }, [layer], () => Promise.reject(new Error('no')))).rejects.toThrow(
      'no',
    );
    expect(await readdir(dirname(layer.from))).toEqual([]);
  });

  it('removes those that nobody has used for weeks', async () => {
    const home = await folderWith();
    const [old, used, fresh] = [
      layerFolder(home, 'tool', 1),
      layerFolder(home, 'tool', 2),
      layerFolder(home, 'tool', 3),
    ];
    for (const folder of [old, used]) await mkdir(folder, { recursive: true }).then(() => utimes(folder, 1, 1));
    for (const from of [used, fresh]) await fillLayers(sandbox, { project: '' }, [{ from, at: 'x' }], async () => {});
    expect([old, used, fresh].map(existsSync)).toEqual([false, true, true]);
  });
});
