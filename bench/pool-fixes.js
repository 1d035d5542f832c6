// How often a fix changed one of the five least confident lines, beside chance, over the runs in SUREFOOT_HOME.
// Usage, after `npm run build`: node bench/pool-fixes.js [--chain NAME] [--model SPEC] [--json]
import { program } from 'commander';
import { mean } from '../dist/confidence/estimators.js';
import { fixesIn } from '../dist/papers/gate/calibration/fixes.js';
import { rateOf } from '../dist/papers/statistics.js';
import { withStore } from '../dist/run/host.js';
import { fail, table } from './pool-shared.js';

const { json, ...selection } = program
  .option('--chain <name>')
  .option('--model <spec>')
  .option('--json')
  .parse()
  .opts();
const fixes = await withStore({}, (store) => fixesIn(store, selection)).catch(fail);

const percent = (share) => `${Math.round(share * 100)}%`;
function row(name, some) {
  if (some.length === 0) return [name, 0, 0, '-', '-'];
  const { count, rate, low, high } = rateOf(some.map(({ hit }) => hit));
  const hits = `${count}, ${percent(rate)} (${percent(low)} to ${percent(high)})`;
  return [
    name,
    some.length,
    new Set(some.map(({ run }) => run)).size,
    hits,
    percent(mean(some.map(({ chance }) => chance))),
  ];
}

// Any five lines hit a rewrite, or a fix to a program of five lines.
const narrow = fixes.filter(({ chance }) => chance <= 0.5);
const rows = [row('All', fixes), row('Those that chance hits at most half the time', narrow)];
const headings = ['Fixes', 'n', 'Runs', 'Changed one of the five least confident lines', 'Five random lines'];
console.log(json ? JSON.stringify({ fixes }, null, 2) : table(headings, rows));
