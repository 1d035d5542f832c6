import { cpus } from 'node:os';

/** Of the whole machine, so it includes the servers, the submitter and the sandboxes. */
export function cpuSeconds(): { busy: number; all: number } {
  const sum = (pick: (times: ReturnType<typeof cpus>[0]['times']) => number): number =>
    cpus().reduce((total, { times }) => total + pick(times), 0) / 1000;
  const busy = sum(({ user, nice, sys, irq }) => user + nice + sys + irq);
  return { busy, all: busy + sum(({ idle }) => idle) };
}
