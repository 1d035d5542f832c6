// Records the sample pool: five first replies to each task, with their scores and their checks' results.
// Run it again with the same file to continue. Usage, after `npm run build`: node bench/pool.js --help
import { fileURLToPath } from 'node:url';
import { program } from 'commander';
import { recordPool } from '../dist/apps/eval/calibration/pool.js';
import { fail } from './pool-shared.js';

const list = (text) => text.split(',');
program
  .argument('<tasks>', 'a task set with hidden checks')
  .argument('<pool>', 'the .jsonl file to write or continue')
  .requiredOption('--model <spec>')
  .option('--base-url <url>')
  .option('--strength <weak|capable>', "overrides the model's profile")
  .option('--tier <names>', 'separated by commas', list)
  .option('--split <names>', 'separated by commas', list)
  .option('--jobs <n>', 'tasks at once', Number, 1)
  .parse();

const { tier, split, jobs, ...settings } = program.opts();
const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort(new Error('Interrupted.')));

const pool = await recordPool(...program.args, {
  settings: { ...settings, chain: fileURLToPath(new URL('pool.yaml', import.meta.url)) },
  ...{ tier, split, jobs, signal: stop.signal },
  // Results are not shown, since those of `report` tasks must not steer the tuning.
  onEntry: ({ task }, left) => console.error(`${task} recorded; ${left} to go`),
}).catch(fail);
console.log(`${program.args[1]} holds ${pool.length} tasks.`);
