// Each estimator's AUROC on a sample pool, and what each rule for choosing among samples would have solved.
// Usage, after `npm run build`: node bench/pool-report.js <pool.jsonl> [--tier a,b] [--json]
import { program } from 'commander';
import { readPool } from '../dist/papers/gate/calibration/pool-file.js';
import { reportPool } from '../dist/papers/gate/calibration/pool-report.js';
import { fail, table } from './pool-shared.js';

program.argument('<pool>').option('--tier <names>', 'separated by commas').option('--json').parse();
const [[file], { tier, json }] = [program.args, program.opts()];
const pool = (await readPool(file).catch(fail)).filter((entry) => tier?.split(',').includes(entry.tier) ?? true);
if (pool.length === 0) fail({ kind: 'usage', message: `${file} holds no such task.` });
const report = await Promise.resolve(pool).then(reportPool).catch(fail);

const figure = (one) => (one ? `${one.value.toFixed(2)} (${one.low.toFixed(2)} to ${one.high.toFixed(2)})` : '-');
const { tasks, samples, chosen, signals, rules } = report;
const text = [
  `${pool[0].model}: ${tasks.tune} tune and ${tasks.report} report tasks. Of the ${samples.n} report samples, ${samples.correct} are correct.`,
  `Chosen on tune: ${chosen ?? 'none, for lack of measured samples both correct and wrong'}. Intervals are 95%, bootstrapped by task.`,
  table(
    ['Signal', 'AUROC, tune', 'n, report', 'AUROC, report', 'Within a task', 'Warm samples only', 'Lead over length'],
    signals.map(({ name, tune, n, overall, withinTask, warmOnly, leadOverLength }) => [
      name === chosen ? `**${name}**` : name,
      tune?.toFixed(2) ?? '-',
      n,
      ...[overall, withinTask, warmOnly, leadOverLength].map(figure),
    ]),
  ),
  table(
    ['Rule', `Solved of ${tasks.tune}, tune`, `Solved of ${tasks.report}, report`],
    rules.map(({ rule, tune, report }) => [rule, Number(tune.toFixed(1)), Number(report.toFixed(1))]),
  ),
];
console.log(json ? JSON.stringify(report, null, 2) : text.join('\n\n'));
