import { dirname } from 'node:path';
import which from 'which';
import type { Files } from '../../core/snapshot.js';
import { openDisplay } from '../../proof/probes/display.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import type { Project, Toolchain } from '../../toolchains/language.js';
import { type Mark, markOf, notRun } from './mark.js';

const watchMs = 3000;

/** ChatDev's rule, flaws included: a class named `TodoList` fails it, and `raise NotImplementedError` passes. */
export function publishedCompleteness(sources: Files): Mark {
  for (const [path, text] of sources) {
    const at = text
      .toLowerCase()
      .split('\n')
      .findIndex((line) => /pass|todo/.test(line) && !/password|passenger|passed|passes/.test(line));
    if (at >= 0) return markOf(`${path}:${at + 1} holds "pass" or "todo".`);
  }
  return markOf(undefined);
}

interface Start {
  project: Project;
  toolchain: Toolchain;
  sandbox: Sandbox;
  hasWindow: boolean;
  /** Third-party packages that the code imports and that nobody tried to install. */
  absent: string[];
  signal?: AbortSignal;
}

/** ChatDev's rule: no `traceback` on stderr within three seconds. A hang, a syntax error and a missing file all pass. */
export async function publishedExecutability(start: Start): Promise<Mark> {
  const { project, toolchain, sandbox, hasWindow, absent, signal } = start;
  const [xvfb, xdotool] = hasWindow ? await Promise.all(['Xvfb', 'xdotool'].map(find)) : [];
  if (hasWindow && !(xvfb && xdotool)) return notRun('A window needs Xvfb and xdotool.');
  const setup = await toolchain.boxSetup(project, { sandbox, signal });
  const tools = xvfb && xdotool ? [xvfb, xdotool, `${dirname(xvfb)}/xkbcomp`] : [];
  const box = await sandbox.open({ ...setup, readable: [...(setup.readable ?? []), ...tools], signal });
  try {
    const display = xvfb && xdotool ? await openDisplay(box, xvfb, xdotool) : undefined;
    if (typeof display === 'string') return notRun('Xvfb did not start.');
    const env = { SDL_AUDIODRIVER: 'dummy', ...display?.env };
    const { stderr } = await box.run({ argv: ['python3', `./${project.entry}`], env, timeMs: watchMs });
    signal?.throwIfAborted();
    if (!/traceback/i.test(stderr)) return markOf(undefined);
    // The rule was written for a desktop that has Tk and the packages; their lack here is not the program's fault.
    if (/No module named '_?tkinter'/.test(stderr)) return notRun('This Python has no Tk.');
    if (absent.length > 0 && /No module named/.test(stderr)) return notRun(`It needs ${absent.join(', ')}.`);
    return markOf(stderr.trimEnd().split('\n').at(-1)?.slice(0, 200) ?? '');
  } finally {
    await box.close();
  }
}

function find(program: string): Promise<string | null> {
  return which(program, { nothrow: true });
}
