import { execFileSync } from 'node:child_process';
import { median, surefoot } from './shared.js';

function timed(...args) {
  const began = performance.now();
  execFileSync(process.execPath, args);
  return performance.now() - began;
}

export async function startUp(rounds) {
  // The two take turns, so that a change in the machine's load falls on both.
  const pairs = Array.from({ length: rounds }, () => [timed(surefoot, '--help'), timed('-e', '0')]);
  const [help, bare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  return {
    name: '`surefoot --help` against `node -e 0`',
    figure: `${(help / bare).toFixed(2)} times`,
    target: '3',
    met: help / bare <= 3,
    basis: `${help.toFixed(0)} ms and ${bare.toFixed(0)} ms; medians of ${rounds}`,
  };
}
