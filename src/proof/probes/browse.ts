import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import type { BrowserAction, Shell, Visit } from '../../core/tools.js';
import type { Box } from '../../sandbox/sandbox.js';
import { scriptCommand } from '../../sandbox/script.js';
import type { Bench } from '../bench.js';
import { errand } from './browse-script.js';
import { type Display, openDisplay, type Pane, whileRunning } from './display.js';
import { browserTools } from './page.js';
import { lastLines } from './probe.js';
import { startServer } from './start-server.js';
import { quiet } from './window.js';

type Seen = Awaited<ReturnType<Shell['browse']>>;

const folder = 'http://localhost:8790';
const screenshot = '.surefoot-screenshot.png';
const displays = new WeakMap<Box, Promise<Display | string>>();

const refused = (text: string): Seen => ({ text, failed: true, png: null });
const xTools = (): Promise<(string | null)[]> =>
  Promise.all(['Xvfb', 'xdotool'].map((name) => which(name, { nothrow: true })));

/** What a box must be able to read in order to show pages and windows. */
export async function screenTools(): Promise<{ readable: string[] }> {
  const [xvfb, xdotool] = await xTools();
  const forWindows = xvfb && xdotool ? [xvfb, xdotool, `${dirname(xvfb)}/xkbcomp`] : [];
  return { readable: [...((await browserTools())?.readable ?? []), ...forWindows] };
}

/** Uses the program in a box as a role asks: a page in Chromium, or a window under Xvfb. */
export async function browse(box: Box, bench: Bench, visit: Visit): Promise<Seen> {
  const { kind, entry } = bench.target;
  if (!visit.url && kind === 'window') return useWindow(box, bench, visit.actions);
  const isServed = kind === 'server' || (kind === 'page' && bench.toolchain.start(bench.project) !== null);
  if (!visit.url && isServed) return useServer(box, bench, visit);
  const page = visit.url ?? (entry.endsWith('.html') ? entry : 'index.html');
  const address = /^(?:localhost|127\.0\.0\.1)\b/.test(page) ? `http://${page}` : page;
  if (!/^https?:/.test(address) && !(await box.read(address.replace(/^\/|[?#].*/g, ''))))
    return refused(
      `The project has no page ${address}. If a server serves it, start that with run and give its address.`,
    );
  const tools = await browserTools();
  if (!tools) return refused('There is no browser on this machine, so pages cannot be opened.');
  const url = new URL(address, folder).href;
  const argv = scriptCommand(errand, { ...visit, ...tools, url, folder, screenshot });
  const exit = await box.run({ argv, timeMs: 120_000 });
  const png = await box.read(screenshot);
  await box.remove(screenshot);
  const broke = exit.limit ? 'The page stopped responding.' : png ? '' : lastLines(exit.stderr, 6);
  return { text: `${exit.stdout}${broke}`.trim(), failed: exit.code !== 0, png };
}

/** For a role that has started no server, or may not. What the server stores stays in the box for the next visit. */
async function useServer(box: Box, bench: Bench, visit: Visit): Promise<Seen> {
  const { toolchain, project } = bench;
  const failure = await toolchain.ready?.(box, project, []);
  const server = failure ? { failure } : await startServer(box, toolchain, project, { waitMs: 60_000 });
  if ('failure' in server)
    return refused(
      `The server did not start. If you have started it, give its address.\n${lastLines(server.failure.stderr, 10)}`,
    );
  return browse(box, bench, { ...visit, url: `http://localhost:${server.port}` }).finally(server.running.stop);
}

async function useWindow(box: Box, { toolchain, project }: Bench, actions: BrowserAction[]): Promise<Seen> {
  const [[xvfb, xdotool], argv] = [await xTools(), toolchain.start(project)];
  if (!xvfb || !xdotool || !argv) return refused('This machine cannot show windows.');
  if (!displays.has(box)) displays.set(box, openDisplay(box, xvfb, xdotool));
  const display = await displays.get(box);
  if (typeof display !== 'object') return refused(`The display did not start: ${lastLines(display ?? '', 3)}`);

  const program = await box.start({ argv, env: { ...quiet, ...display.env }, timeMs: 120_000 });
  const window = await whileRunning(program, 20_000, display.window);
  const said = [window ? 'The program was started afresh.' : 'No window opened.'];
  if (window) {
    await sleep(500);
    await display.send(`mousemove --window ${window.id} 2 2 windowfocus ${window.id}`);
    for (const action of actions) {
      const words = wordsFor(action, window);
      if (words) await box.run({ argv: [xdotool, ...words], env: display.env, timeMs: 30_000 });
      else said.push(`A window takes no "${action.do}" like that. Give x,y as a target, and X11's names for keys.`);
    }
    await sleep(300);
  }
  const last = await display.window();
  const shot = last && (await display.shoot(last));
  const { stdout, stderr } = await program.stop();
  if (last) said.push(`Its window is ${last.width} by ${last.height} pixels.`);
  return { text: [...said, lastLines(stdout + stderr, 40)].join('\n').trim(), failed: !window, png: shot?.png ?? null };
}

function wordsFor({ do: verb, target = '', value = '' }: BrowserAction, window: Pane): string[] | null {
  const [from, to] = [target, value].map((point) => {
    const [, x, y] = /^(\d+), ?(\d+)$/.exec(point) ?? [];
    return x && y ? ['mousemove', '--window', window.id, x, y, 'sleep', '0.05'] : null;
  });
  const key = (name: string): string => ({ Enter: 'Return', Space: 'space' })[name] ?? name.replace(/^Arrow|^-+/, '');
  const seconds = String(Math.min(Number(value) || 300, 20_000) / 1000);
  if (verb === 'click') return from ? [...from, 'click', '1'] : null;
  if (verb === 'fill') return [...(from ? [...from, 'click', '1'] : []), 'type', '--', value];
  if (verb === 'press') return ['keydown', key(value || target), 'sleep', '0.06', 'keyup', key(value || target)];
  if (verb === 'hold') return ['keydown', key(target), 'sleep', seconds, 'keyup', key(target)];
  if (verb === 'drag') return from && to ? [...from, 'mousedown', '1', ...to, 'mouseup', '1'] : null;
  return verb === 'wait' ? ['sleep', seconds] : null;
}
