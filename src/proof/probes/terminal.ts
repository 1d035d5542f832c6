import type { Exit } from '../../sandbox/sandbox.js';
import type { Bench } from '../bench.js';
import {
  blameSurroundings,
  codeHas,
  failure,
  inFreshBox,
  isDefinite,
  type Outcome,
  readsInput,
  withheld,
} from './probe.js';

const watchMs = 3000;
const bare = 'Started with no arguments and no input';

const pass = (detail: string): Outcome => ({ status: 'pass', detail });

/** Starts a terminal program bare. It fails only for what no missing argument, input or file explains. */
export function probeTerminal(bench: Bench, argv: string[]): Promise<Outcome> {
  return inFreshBox(bench, async (box) => {
    const began = performance.now();
    const exit = await box.run({ argv, timeMs: watchMs });
    const tookMs = performance.now() - began;
    const crash = bench.toolchain.crash(exit, bench.project);
    if (crash && isDefinite(crash.errorType, exit.stderr)) return judge(bench, exit);
    // A traceback from a program that carries on is one that it logged, unless a thread died of it.
    const uncaught = /^Exception in thread/m.test(exit.stderr);
    if (!uncaught && exit.code === 0 && !exit.limit) {
      const need = /not found|not exist|no such file/i.test(exit.stdout + exit.stderr) && 'a file that it needs';
      if (need)
        return {
          ...pass(`It loads, and stops for want of ${need}. Nothing after that point was shown.`),
          errorType: 'no-file',
        };
      return pass(`${bare}, it ended normally. Its output was not compared with anything.`);
    }
    if (!uncaught && exit.limit === 'time') {
      return pass(`${bare}, it kept running without an error until it was stopped. That it ever ends was not shown.`);
    }
    if (!codeHas(bench.project, readsInput) || blameSurroundings(bench, exit)) return judge(bench, exit);
    if (crash?.errorType === 'EOFError') {
      return pass('It starts and asks for input. None was given, so nothing after that point was shown.');
    }
    return withInputOpen(bench, argv, Math.min(watchMs, 400 + 3 * tookMs));
  });
}

/** If the empty input caused the error, the program now waits. If it fails again, the cause lies before any reading. */
function withInputOpen(bench: Bench, argv: string[], timeMs: number): Promise<Outcome> {
  return inFreshBox(bench, async (box) => {
    const exit = await (await box.start({ argv, timeMs })).exited;
    if (exit.limit !== 'time' && (exit.code !== 0 || exit.limit)) return judge(bench, exit);
    return pass('It starts and waits for input. It does not end cleanly on an empty one; real input was not tried.');
  });
}

function judge(bench: Bench, exit: Exit): Outcome {
  const blamed = blameSurroundings(bench, exit);
  if (blamed) return blamed;
  const need = exit.limit || exit.code === null ? null : withheld(bench, exit);
  if (!need) return failure(bench, exit, bare);
  const crash = bench.toolchain.crash(exit, bench.project);
  const how = crash ? crash.errorType : `exit code ${exit.code}`;
  const stopped = pass(`It loads, and stops with ${how} when run without ${need}. Nothing after that point was shown.`);
  return /\bfile\b/.test(need) ? { ...stopped, errorType: 'no-file' } : stopped;
}
