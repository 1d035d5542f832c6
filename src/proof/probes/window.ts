import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import type { Exit } from '../../sandbox/sandbox.js';
import type { Bench } from '../bench.js';
import { type Display, openDisplay, type Pane, whileRunning } from './display.js';
import { blameSurroundings, failure, inFreshBox, lastLines, type Outcome, withheld } from './probe.js';

const waitMs = 20_000;
const maxClicks = 24;
const keys = ['Up', 'Left', 'Down', 'Right', 'space', 'Return', 'w', 'a', '1'];
export const quiet = {
  SDL_AUDIODRIVER: 'dummy',
  SDL_VIDEODRIVER: 'x11',
  PYGAME_HIDE_SUPPORT_PROMPT: '1',
  PYTHONUNBUFFERED: '1',
};

/** A toolkit prints an error in a callback or a thread and carries on. */
const survivedError = /^Exception in (Tkinter callback|thread)/m;

export async function probeWindow(bench: Bench, argv: string[]): Promise<Outcome> {
  if (process.platform !== 'linux')
    return { status: 'not-run', detail: 'Windows are checked only on Linux, under Xvfb.' };
  const [xvfb, xdotool] = await Promise.all([which('Xvfb', { nothrow: true }), which('xdotool', { nothrow: true })]);
  if (!xvfb || !xdotool) {
    return {
      status: 'not-run',
      detail: 'Checking a window needs Xvfb and xdotool: `sudo apt-get install xvfb xdotool`.',
    };
  }
  return inFreshBox(
    bench,
    async (box) => {
      const display = await openDisplay(box, xvfb, xdotool);
      if (typeof display === 'string')
        return { status: 'not-run', detail: `Xvfb did not start:\n${lastLines(display, 5)}` };
      const program = await box.start({ argv, env: { ...quiet, ...display.env }, timeMs: 120_000 });
      const first = await whileRunning(program, waitMs, display.window);
      if (!first) return noWindow(bench, await program.stop());

      // A window is mapped before it is laid out and drawn.
      await sleep(300);
      const drawn = await whileRunning(program, 2000, async () => {
        const shot = await display.shoot((await display.window()) ?? first);
        return shot && !shot.blank ? shot : null;
      });
      const window = await display.window();
      const erredAtStart = survivedError.test(program.output().stderr);
      const shot = drawn ?? (window && (await display.shoot(window)));
      if (window && !erredAtStart) await play(display, window);
      // A program that has lost its window is on its way out, and may still have an error to print.
      if (!(await display.window())) await Promise.race([program.exited, sleep(1000)]);
      const endedItself = await Promise.race([program.exited.then(() => true), sleep(0, false)]);
      const exit = await program.stop();

      const when = window && !erredAtStart ? 'After a few keys and clicks' : 'Just after its window opened';
      const screenshot = shot ? { screenshot: await bench.blobs.put(shot.png) } : {};
      if (exit.limit || (endedItself && exit.code !== 0) || survivedError.test(exit.stderr)) {
        const ending = { ...exit, code: endedItself && exit.code !== 0 ? exit.code : 1 };
        return { ...(blameSurroundings(bench, exit) ?? failure(bench, ending, when)), ...screenshot };
      }
      if (!window) return { status: 'fail', errorType: 'no-window', detail: 'Its window closed by itself at once.' };
      const notes = `${drawn ? '' : ' It was blank.'}${endedItself ? ' The program then ended normally.' : ''}`;
      const detail = `A window opened and took a few keys and clicks without an error.${notes} What it shows was not checked.`;
      return { status: 'pass', detail, ...screenshot };
    },
    { readable: [xvfb, xdotool, `${dirname(xvfb)}/xkbcomp`] },
  );
}

/** Clicks each widget and types a digit into it, so that a form is filled before its button is pressed. */
async function play(display: Display, window: Pane): Promise<void> {
  const widgets = (await display.panes()).filter(({ width, height }) => width < window.width || height < window.height);
  const click = ({ id, width, height }: Pane, across: number, down: number): string =>
    `mousemove --window ${id} ${Math.round(width * across)} ${Math.round(height * down)} sleep 0.02 click --delay 20 1`;
  await display.send(`mousemove --window ${window.id} 2 2 windowfocus ${window.id}`);
  for (const widget of widgets.slice(0, maxClicks)) await display.send(`${click(widget, 0.5, 0.5)} key 1`);
  for (const share of [0.5, 0.25, 0.75]) await display.send(click(window, share, share));
  // Held for a few frames, because a game may look at the keyboard only once in each.
  await display.send(keys.map((key) => `keydown ${key} sleep 0.06 keyup ${key}`).join(' '));
  await sleep(400);
}

function noWindow(bench: Bench, exit: Exit): Outcome {
  const blamed = blameSurroundings(bench, exit);
  if (blamed) return blamed;
  if (!exit.limit && !exit.code) {
    const how = exit.code === 0 ? 'ended without showing a window' : 'showed no window';
    return { status: 'fail', errorType: 'no-window', detail: `The program ${how}.` };
  }
  const need = exit.limit ? null : withheld(bench, exit);
  if (need) return { status: 'not-run', detail: `The program opens no window without ${need}.` };
  return failure(bench, exit, 'Before a window opened');
}
