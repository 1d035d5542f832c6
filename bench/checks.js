// A project's own tests in the sandbox and on the host: whether each test ends alike, and how long a warm run takes
// after a change to one source file. Exits with 1 on a difference, or past 1.5 times the host's time plus a second.
// It runs the projects' tests with your own rights, in a copy. Install their dependencies first, into .venv or node_modules
// or an environment that is active.
// Usage: npm run build && node bench/checks.js [--rounds N] REPOSITORY:SOURCE_FILE...
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { openSandbox } from '../dist/sandbox/open.js';
import { watchFolder } from '../dist/toolchains/language.js';
import { runCommand } from '../dist/toolchains/run-command.js';
import { toolchainPool } from '../dist/toolchains/toolchains.js';
import { commandsFor } from '../dist/toolchains/units.js';

const options = { rounds: { type: 'string', default: '5' }, cache: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const scratch = mkdtempSync(join(tmpdir(), 'surefoot-bench-'));
const [sandbox, tools] = [await openSandbox('auto'), toolchainPool(values.cache ?? join(scratch, 'cache'))];
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN;

function save(path, content, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

async function timed(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** A folder in a box's shape, with the user's own environment, so that the same code reads both reports. */
const onHost = (workDir, live, more) => ({
  workDir,
  async run({ argv: [program, ...args], cwd = '.', env }) {
    const { exitCode, stdout, stderr } = await execa(program, args, {
      cwd: resolve(workDir, cwd),
      env: { CI: 'true', PATH: `${live}/.venv/bin:${process.env.PATH}`, ...more, ...env },
      reject: false,
      stdin: 'ignore',
    });
    return { code: exitCode, stdout, stderr, limit: null };
  },
  read: async (path) => (existsSync(join(workDir, path)) ? readFileSync(join(workDir, path)) : null),
  write: async (path, content, mode) => save(join(workDir, path), content, mode?.executable ? 0o755 : undefined),
});

async function measure(live, source) {
  const [dir, copy] = ['box', 'host'].map((side) => join(mkdtempSync(join(scratch, side)), basename(live)));
  const paths = (await execa('git', ['ls-files', '-z'], { cwd: live })).stdout.split('\0').filter(Boolean);
  for (const path of paths) cpSync(join(live, path), join(dir, path), { recursive: true, verbatimSymlinks: true });
  await execa('cp', ['-RPp', live, copy]);
  const texts = paths
    .filter((path) => lstatSync(join(dir, path)).isFile())
    .map((path) => [path, readFileSync(join(dir, path), 'utf8')]);
  const project = { dir, files: new Map(texts), entry: source, packages: [], live };
  const command = commandsFor(project.files, [source]).find(({ checks }) => checks === 'tests');
  async function inBox() {
    const box = await tools.openBox(sandbox, project);
    return runCommand(box, project, command).finally(box.close);
  }

  const watched = onHost(copy, live, { PYTHONPATH: join(copy, watchFolder) });
  const [outside, inside] = [await runCommand(watched, project, command), await inBox()];
  const ends = ({ tests = [] }) => new Set(tests.map(({ id, status }) => `${id} ${status}`));
  const differing = [...ends(outside), ...ends(inside)].filter(
    (end) => ends(outside).has(end) !== ends(inside).has(end),
  );
  const [host, box, opening] = [[], [], []];
  for (let round = 0; round < Number(values.rounds); round++) {
    const changed = `${source.endsWith('.py') ? '#' : '//'} ${Date.now()}\n${project.files.get(source)}`;
    project.files.set(source, changed);
    for (const side of [dir, copy]) save(join(side, source), changed);
    host.push(await timed(() => onHost(copy, live).run({ argv: ['bash', '-c', command.line], cwd: command.dir })));
    box.push(await timed(inBox));
    opening.push(await timed(async () => (await tools.openBox(sandbox, project)).close()));
  }
  if (differing.length > 0 || !inside.tests?.length)
    console.error(differing.slice(0, 10).join('\n'), inside.output.slice(-1500));
  const met = differing.length === 0 && inside.tests?.length > 0 && !(median(box) > 1.5 * median(host) + 1);
  const seconds = Object.entries({ host, box, opening }).map(([name, times]) => [
    `${name} s`,
    median(times).toFixed(2),
  ]);
  const failing = inside.tests?.filter(({ status }) => status === 'fail').length;
  return {
    project: basename(live),
    tests: inside.tests?.length,
    failing,
    differing: differing.length,
    ...Object.fromEntries(seconds),
    met,
  };
}

try {
  const rows = [];
  for (const [live, source] of positionals.map((each) => each.split(':')))
    rows.push(await measure(resolve(live), source));
  console.table(rows);
  process.exitCode = rows.every(({ met }) => met) ? 0 : 1;
} finally {
  await tools.close();
  rmSync(scratch, { recursive: true, force: true });
}
