import { setTimeout as sleep } from 'node:timers/promises';
import { PNG } from 'pngjs';
import type { Box, Running } from '../../sandbox/sandbox.js';

export interface Pane {
  id: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** An X server inside a box. */
export interface Display {
  env: Record<string, string>;
  /** The largest visible top-level window. */
  window(): Promise<Pane | null>;
  /** Every visible X window but the root, top to bottom. In Tk each widget is one. */
  panes(): Promise<Pane[]>;
  /** Runs a chain of xdotool commands. */
  send(words: string): Promise<string>;
  shoot(pane: Pane): Promise<{ png: Buffer; blank: boolean } | null>;
}

const screenFolder = '.surefoot-screen';

/** Polls until `look` finds something. Null if the process ends first, or after `ms`. */
export async function whileRunning<T>(running: Running, ms: number, look: () => Promise<T | null>): Promise<T | null> {
  const ended = running.exited.then(() => true);
  for (const deadline = Date.now() + ms; Date.now() < deadline; ) {
    const found = await look();
    if (found) return found;
    if (await Promise.race([ended, sleep(50, false)])) break;
  }
  return null;
}

/** A string is the reason why there is none. */
export async function openDisplay(box: Box, xvfb: string, xdotool: string): Promise<Display | string> {
  await box.write(`${screenFolder}/.keep`, '');
  // Only the abstract socket is left, which belongs to the box's network and leaves no file behind.
  const options = `-displayfd 1 -screen 0 1280x1024x24 -fbdir ${screenFolder} -nolisten tcp -nolisten unix -noreset -nocursor`;
  const server = await box.start({ argv: [xvfb, ...options.split(' ')], timeMs: 180_000 });
  const number = await whileRunning(server, 20_000, async () => /^(\d+)\n/.exec(server.output().stdout)?.[1] ?? null);
  if (!number) return (await server.stop()).stderr;
  const env = { DISPLAY: `:${number}` };
  const send = async (words: string): Promise<string> =>
    (await box.run({ argv: [xdotool, ...words.split(' ')], env, timeMs: 15_000 })).stdout;

  // By class, because a search by name misses SDL's windows.
  async function search(filter: string): Promise<Pane[]> {
    const listing = await send(`search --onlyvisible ${filter} getwindowgeometry --shell %@`);
    const found = listing.matchAll(/WINDOW=(\d+)\nX=(-?\d+)\nY=(-?\d+)\nWIDTH=(\d+)\nHEIGHT=(\d+)/g);
    return [...found]
      .map(([, id = '', x, y, width, height]) => ({
        id,
        x: Number(x),
        y: Number(y),
        width: Number(width),
        height: Number(height),
      }))
      .filter(({ width, height }) => width > 4 && height > 4);
  }
  const [root] = await search('--maxdepth 0 --class .*');
  const notRoot = (pane: Pane): boolean => pane.id !== root?.id;

  return {
    env,
    send,
    async window() {
      const windows = (await search('--maxdepth 1 --class .*')).filter(notRoot);
      return windows.sort((a, b) => b.width * b.height - a.width * a.height)[0] ?? null;
    },
    panes: async () => (await search('--class .*')).filter(notRoot).sort((a, b) => a.y - b.y || a.x - b.x),
    async shoot(pane) {
      const screen = await box.read(`${screenFolder}/Xvfb_screen0`);
      return screen && screenToPng(screen, pane);
    },
  };
}

/** Turns Xvfb's screen file (XWD, 32 bits a pixel) into a PNG of one area. `blank` means that it has a single colour. */
export function screenToPng(
  screen: Uint8Array,
  area: { x: number; y: number; width: number; height: number },
): { png: Buffer; blank: boolean } {
  const file = Buffer.from(screen.buffer, screen.byteOffset, screen.byteLength);
  const field = (index: number): number => file.readUInt32BE(index * 4);
  const [screenWidth, screenHeight, rowBytes] = [field(4), field(5), field(12)];
  const pixelsAt = field(0) + field(19) * 12;
  const bigEndian = field(7) === 1;
  const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(value, high));
  const [left, top] = [clamp(area.x, 0, screenWidth - 1), clamp(area.y, 0, screenHeight - 1)];
  const image = new PNG({
    width: clamp(area.width, 1, screenWidth - left),
    height: clamp(area.height, 1, screenHeight - top),
  });
  let blank = true;
  for (let y = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++) {
      const at = pixelsAt + (top + y) * rowBytes + (left + x) * 4;
      const rgba = (((bigEndian ? file.readUInt32BE(at) : file.readUInt32LE(at)) << 8) | 0xff) >>> 0;
      image.data.writeUInt32BE(rgba, (y * image.width + x) * 4);
      blank &&= rgba === image.data.readUInt32BE(0);
    }
  }
  return { png: PNG.sync.write(image), blank };
}
