import { PNG } from 'pngjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { lacksDisplay, lacksTk } from '../../../test/support/lacking.js';
import { probe } from '../../../test/support/probe.js';

const form = (action: string): Record<string, string> => ({
  'main.py': `import tkinter as tk
root = tk.Tk()
root.geometry("300x200")
root.configure(bg="#ff8000")
entry = tk.Entry(root)
entry.pack()
tk.Button(root, text="Double", command=lambda: ${action}).pack(anchor="e")
tk.Button(root, text="Quit", command=root.destroy).pack(side="bottom")
root.mainloop()`,
});
const game = (onKey: string): Record<string, string> => ({
  'main.py': `import pygame
pygame.init()
screen = pygame.display.set_mode((320, 240))
clock = pygame.time.Clock()
while True:
    for event in pygame.event.get():
        if event.type == pygame.KEYDOWN and event.key == pygame.K_LEFT: ${onKey}
    screen.fill((0, 0, 255))
    pygame.draw.circle(screen, "yellow", (160, 120), 40)
    pygame.display.flip()
    clock.tick(30)`,
});

function picture(png: Buffer | undefined): number[] {
  const { width, height, data } = PNG.sync.read(png ?? Buffer.alloc(0));
  return [width, height, ...data.subarray(0, 3)];
}

describe.runIf(process.platform === 'linux')('a window', () => {
  const withTk = it.skipIf(lacksTk());

  withTk('passes a Tk form, filled in before its button is pressed', async () => {
    const result = await probe('window', form('float(entry.get()) * 2'));
    expect(result).toMatchObject({ status: 'pass', detail: expect.stringContaining('ended normally') });
    expect(picture(result.png)).toEqual([300, 200, 255, 128, 0]);
  });

  withTk('fails for an error in a callback', async () => {
    expect(await probe('window', form('entry.gett()'))).toMatchObject({
      status: 'fail',
      errorType: 'AttributeError',
      locations: [{ path: 'main.py', line: 7 }],
    });
  });

  withTk('fails a program that never enters its main loop', async () => {
    const result = await probe('window', { 'main.py': 'import tkinter\ntkinter.Tk()' });
    expect(result).toMatchObject({ status: 'fail', errorType: 'no-window' });
  });

  it.skipIf(lacksDisplay())('passes a pygame game, and fails one that breaks on a key', async () => {
    const good = await probe('window', game('print("left")'), { install: ['pygame'] });
    expect(good).toMatchObject({ status: 'pass' });
    expect(picture(good.png)).toEqual([320, 240, 0, 0, 255]);
    const bad = await probe('window', game('[][0]'), { install: ['pygame'] });
    expect(bad).toMatchObject({ status: 'fail', errorType: 'IndexError' });
  });

  it('is not run without Xvfb', async () => {
    await probe('command', { 'main.py': 'pass' });
    vi.stubEnv('PATH', '/nonexistent');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await probe('window', form('1'))).toMatchObject({
      status: 'not-run',
      detail: expect.stringContaining('install xvfb'),
    });
  });
});
