import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { seedFor } from '../src/core/hash.js';
import { listRuns, showRun } from '../src/index.js';
import {
  buildDist,
  descendantsOf,
  expectGone,
  outcomeOf,
  repairingDoubler,
  scratch,
  servedModel,
  startCommand,
} from './support/command.js';
import { doubling } from './support/doubler.js';

const first = Number(process.env.KILL_FIRST ?? 0);
const trials = Number(process.env.KILL_TRIALS ?? 3);

type Blow = 'kill -9' | 'Ctrl-C';

/** A build that passes a mark when it starts, at each line of progress and at each request to the model. */
async function startBuild(onMark: (mark: number) => void) {
  const [cwd, tmp] = [scratch(), scratch()];
  const marks: number[] = [];
  const pass = (): void => onMark(marks.push(performance.now()) - 1);
  const { server, flags } = await servedModel((body) => {
    pass();
    return repairingDoubler(body);
  });
  const start = (args: string[]) => startCommand([...args, '--json'], { cwd, env: { TMPDIR: tmp } });
  const args = ['build', doubling, '--out', 'out', ...flags];
  const { child, ended } = start(args);
  pass();
  createInterface(child.stderr).on('line', pass);
  return { home: join(cwd, 'home'), tmp, server, marks, args, start, child, ended };
}

async function killAndResume(blow: Blow, mark: number, delayMs: number) {
  let timer: NodeJS.Timeout | undefined;
  let orphans: { pid: number }[] = [];
  const kill = (): void => {
    // Stopped first, so that listing its children does not move the moment.
    if (!build.child.kill('SIGSTOP')) return;
    orphans = descendantsOf(build.child.pid);
    // A terminal signals the whole job.
    if (blow === 'Ctrl-C') process.kill(-build.child.pid!, 'SIGINT');
    build.child.kill(blow === 'Ctrl-C' ? 'SIGCONT' : 'SIGKILL');
  };
  const build = await startBuild((passed) => {
    if (passed === mark) timer = setTimeout(kill, delayMs);
  });
  const { code, stderr } = await build.ended;
  clearTimeout(timer);
  // It ended before the kill, which shows nothing.
  if (code === 0) return delayMs > 1 ? killAndResume(blow, mark, delayMs / 4) : killAndResume(blow, mark - 1, 0);
  if (code !== null) expect([code, stderr]).toEqual([3, expect.stringMatching(/interrupted/i)]);
  await expectGone(orphans);
  if (blow === 'Ctrl-C') expect(readdirSync(build.tmp)).toEqual([]);

  const { home } = build;
  const [run] = await listRuns({ home });
  const last = run && (await showRun(run.run, { home })).events.at(-1);
  const { stdout } = await build.start(run ? ['resume', run.run] : build.args).ended;
  const place = last ? `${last.type} ${'key' in last ? last.key : ''}` : 'the start of the process';
  return { outcome: outcomeOf(stdout), requests: build.server.requests.length, place, orphans: orphans.length };
}

test.each<Blow>(['kill -9', 'Ctrl-C'])(
  `after %s at ${trials} seeded points, a run leaves no process and resumes to the undisturbed result`,
  {
    timeout: 300_000 * (trials + 1),
  },
  async (blow) => {
    buildDist();
    const calm = await startBuild(() => {});
    const expected = outcomeOf((await calm.ended).stdout);
    expect(expected).toMatchObject({ report: { verdict: 'passed' }, usage: { calls: 4 }, status: '' });
    const times = [...calm.marks, performance.now()];
    const gaps = calm.marks.map((time, mark) => times[mark + 1]! - time);
    // Lines that arrive together are one mark.
    const stretches = [...gaps.entries()].filter(([, gap]) => gap > 1);

    for (let point = first; point < first + trials; point++) {
      const draw = (what: string): number => seedFor(point, blow + what) / 2 ** 31;
      const [mark, gap] = stretches[Math.floor(draw('mark') * stretches.length)]!;
      const { outcome, requests, place, orphans } = await killAndResume(blow, mark, draw('delay') * gap);
      const label = `${blow} at point ${point}, with ${orphans} child processes, after ${place}`;
      expect(outcome, label).toEqual(expected);
      expect(requests, label).toBeLessThanOrEqual(calm.server.requests.length + 1);
      if (process.env.KILL_TRIALS) console.log(label);
    }
  },
);
