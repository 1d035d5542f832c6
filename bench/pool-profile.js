// Calibrates the default chain's coding step on a pool's `tune` tasks, for each model name given.
// Usage, after `npm run build`: node bench/pool-profile.js <pool.jsonl> <model spec...> > profiles/NAME.json
import { program } from 'commander';
import { profileOf } from '../dist/papers/gate/calibration/calibrate.js';
import { readPool } from '../dist/papers/gate/calibration/pool-file.js';
import { published } from '../dist/papers/gate/calibration/profile.js';
import { fail } from './pool-shared.js';

const [file, ...models] = program.argument('<pool>').argument('<models...>').parse().args;
const samples = (await readPool(file).catch(fail))
  .filter(({ split }) => split === 'tune')
  .flatMap((task) => task.samples);
if (samples.length === 0) fail({ kind: 'usage', message: `${file} holds no task of the split "tune".` });
const common = { labels: 'hidden-checks', alpha: published.alpha, createdAt: new Date().toISOString() };
const profiles = models.flatMap((model) => {
  const step = { model, chain: 'surefoot', subtask: 'write' };
  const replies = samples.map(({ u, hidden }) => ({ ...step, u, correct: hidden.every(Boolean) }));
  return ['mean-prob', 'entropy'].map((estimator) => profileOf(replies, estimator, common));
});
console.log(JSON.stringify(profiles));
