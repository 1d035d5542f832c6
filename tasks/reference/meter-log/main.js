import { appendFileSync, existsSync, readFileSync } from 'node:fs';

const log = 'readings.txt';
const reading = Number(process.argv[2]);
const before = existsSync(log) ? Number(readFileSync(log, 'utf8').trim().split('\n').at(-1)) : null;
if (before !== null && reading < before) {
  console.log('too low');
  process.exitCode = 1;
} else {
  appendFileSync(log, `${reading}\n`);
  console.log(before === null ? 'first' : reading - before);
}
