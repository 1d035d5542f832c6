import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { PNG } from 'pngjs';
import { expect, onTestFinished, test } from 'vitest';
import { lacksTk } from '../../../test/support/lacking.js';
import { file, team } from '../../../test/support/team.js';
import { withStore } from '../../run/host.js';

const requirement = 'A tkinter window that shows a red ball.';
const window = (lines = '') =>
  file('main.py', `import tkinter as tk\nroot = tk.Tk()\n${lines}tk.Label(root, text="Ball").pack()\nroot.mainloop()`);
const showing = (name: string) => window(`ball = tk.PhotoImage(file="${name}")\ntk.Label(root, image=ball).pack()\n`);
const svg = (inner: string) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">${inner}</svg>`;
const settings = { skip: ['design', 'testing', 'documenting'] };
const isRed = ({ data }: PNG) =>
  data.some((byte, at) => at % 4 === 0 && byte === 255 && data[at + 1] === 0 && data[at + 2] === 0);

test.skipIf(lacksTk())(
  'the chat model draws, an outside reference is sent back, and the window shows the image',
  async () => {
    const run = team({
      'image.0': [svg('<image href="ball.png"/>'), svg('<circle cx="5" cy="5" r="5" fill="red"/>')],
      images: '- `assets/ball.png` (64x48): a red ball',
      wire: showing('assets/ball.png'),
      write: window(),
    });
    const { report } = await run.build(requirement, { settings });
    expect(run.calls[3]?.prompt).toContain('outside itself');
    expect(run.calls[4]?.prompt).toContain('assets/ball.png (64x48): a red ball');
    expect(PNG.sync.read(readFileSync(join(run.out, 'assets/ball.png')))).toMatchObject({ width: 64, height: 48 });
    expect(report?.checks.filter(({ status }) => status !== 'pass')).toEqual([]);
    const screenshot = await withStore(run, (store) =>
      store.blobs.get(report!.checks.find((check) => check.screenshot)!.screenshot!),
    );
    expect(isRed(PNG.sync.read(Buffer.from(screenshot)))).toBe(true);
  },
);

test('an image service is asked once and scaled down, and an image that does not exist fails a check', async () => {
  const large = new PNG({ width: 1024, height: 1024 });
  large.data.fill(Buffer.from([255, 0, 0, 255]));
  const bodies: unknown[] = [];
  const server = createServer(async (request, response) => {
    bodies.push({ url: request.url, ...Object(await json(request)) });
    response.end(JSON.stringify({ data: [{ b64_json: PNG.sync.write(large).toString('base64') }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const run = team({ images: 'ball.png: a red ball', write: showing('bat.png'), 'wire|fix': showing('bat.png') });
  const imageUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const result = await run.build(requirement, {
    settings: { skip: [...settings.skip, 'repair'], imageModel: 'painter', imageUrl },
  });
  expect(bodies).toMatchObject([
    { url: '/v1/images/generations', model: 'painter', prompt: 'a red ball', size: '1024x1024' },
  ]);
  expect(result.report?.checks.find(({ id }) => id === 'static:images')).toMatchObject({
    status: 'fail',
    detail: 'main.py:3: there is no image bat.png',
  });
  expect(result.usage.costUsd).toBeNull();
  const [revision] = (await run.events(result.run, 'revision')).filter(({ paths }) => paths.includes('ball.png'));
  const ball = PNG.sync.read(
    Buffer.from(await withStore(run, (store) => store.blobs.get(revision!.snapshot['ball.png']!.hash))),
  );
  expect([ball.width, isRed(ball)]).toEqual([128, true]);
});
