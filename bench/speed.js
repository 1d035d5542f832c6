// The speed targets, on an idle machine. Each row is measured by a file in speed/, or by decoding.js.
// npm run bench -- [--rounds N] [--journal HOME [--chain NAME]] [--llama-bench PATH --gguf FILE]
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { execaNode } from 'execa';
import { instantRuns } from './speed/instant-run.js';
import { realRuns } from './speed/real-runs.js';
import { startUp } from './speed/start-up.js';

function count(text) {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, 1 or more.');
}

/** npm runs a script in the package's folder, and tells where it was called from. */
const holding =
  (inside = '') =>
  (text) => {
    const path = resolve(process.env.INIT_CWD ?? '.', text);
    if (existsSync(join(path, inside))) return path;
    throw new InvalidArgumentError(`There is no ${join(path, inside)}.`);
  };

const program = new Command('npm run bench --')
  .option('--rounds <n>', 'how many runs each figure rests on', count, 5)
  .option('--journal <home>', 'a SUREFOOT_HOME that holds runs of a real model', holding('surefoot.db'))
  .option('--chain <name>', 'the chain of those runs', 'surefoot')
  .option('--llama-bench <path>', "llama.cpp's benchmark program", holding())
  .option('--gguf <file>', 'the model to compare decoding on', holding());
const { rounds, journal, chain, llamaBench, gguf } = program.parse().opts();
if (Boolean(llamaBench) !== Boolean(gguf)) program.error('error: --llama-bench and --gguf go together.');

const real = journal ? await realRuns(journal, chain).catch((error) => program.error(`error: ${error.message}`)) : [];
const rows = [await startUp(4 * rounds), ...(await instantRuns(rounds)), ...real];

console.log(`Node ${process.versions.node} on ${cpus()[0]?.model}\n`);
for (const { name, figure, target, met, basis } of rows) {
  console.log(`${met ? 'met   ' : 'missed'}  ${name}: ${figure} (target ${target})\n        ${basis}`);
}
if (gguf) {
  console.log();
  const decoding = fileURLToPath(new URL('decoding.js', import.meta.url));
  await execaNode(decoding, [llamaBench, gguf, String(rounds)], { stdio: 'inherit', nodeOptions: [] });
}
