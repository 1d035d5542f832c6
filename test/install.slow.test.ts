import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { onDemand } from '../src/core/on-demand.js';
import { defaultEmbedder } from '../src/papers/embeddings/index.js';
import { obtainEncoder } from '../src/papers/embeddings/obtain.js';
import { buildDist, root, scratch, servedModel, startCommand } from './support/command.js';
import { doubler, doubling } from './support/doubler.js';
import { testModelsDir } from './support/local-model.js';
import { startS3 } from './support/services.js';
import { requirementOf, startCluster } from './support/services-cluster.js';
import { file } from './support/team.js';

const typedDoubler = file('main.ts', 'const n: number = Number(process.argv[2]);\nconsole.log(n * 2);');
const libraryUser = `import { listRuns, type RunEvent, type SettingsInput, type Verdict } from 'surefoot';
const ofPapers: [SettingsInput, RunEvent['type']] = [{ gate: 'never', experience: true }, 'lookup'];
const verdicts: (Verdict | null)[] = (await listRuns({ home: 'home' })).map((run) => run.verdict);
console.log(verdicts.join());
`;

// It needs the registry, which nothing else in the suite does.
test.runIf(process.env.CI)('packed and installed elsewhere, without the engine, it builds and serves', async () => {
  const cwd = scratch();
  buildDist();
  const packed = await execa('npm', ['pack', '--json', '--silent', '--pack-destination', cwd], { cwd: root });
  // npm skips an optional package that it cannot get. --omit=optional would leave out SQLite's binary as well.
  const overrides = { 'node-llama-cpp': '0.0.0' };
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, type: 'module', overrides }));
  await execa('npm', ['install', '--prefer-offline', '--no-audit', `./${JSON.parse(packed.stdout)[0].filename}`], {
    cwd,
  });
  const names = ['libsql', 'node-llama-cpp', 'vite', ...Object.values(onDemand).flat()];
  expect(names.filter((name) => existsSync(join(cwd, 'node_modules', name)))).toEqual(['libsql']);

  const { flags, server } = await servedModel(() => (server.requests.length === 1 ? doubler : typedDoubler));
  const start = (...args: string[]) => startCommand(args, { cwd, launcher: [join(cwd, 'node_modules/.bin/surefoot')] });
  for (const [out, requirement] of Object.entries({
    python: doubling,
    typescript: 'A TypeScript command, main.ts, prints twice its argument.\n\n    $ npx tsx main.ts 3\n    6\n',
  })) {
    const { stdout, stderr } = await start('build', requirement, '--chain', 'single', '--out', out, ...flags).ended;
    expect(stdout, stderr).toMatch(/^PASSED.*✓ No definite errors/s);
  }
  expect(readFileSync(join(cwd, 'python/main.py'), 'utf8')).toContain('* 2');

  const studio = start('studio', '--json');
  const { origin, token, url } = JSON.parse((await once(studio.child.stdout, 'data'))[0]);
  expect(await (await fetch(url)).text()).toMatch(/<div id="root">.*<script type="module">.{100000}/s);
  const listed = await fetch(`${origin}/api/runs`, { headers: { Authorization: `Bearer ${token}` } });
  expect(await listed.json()).toMatchObject({ runs: [{ verdict: 'passed' }, { verdict: 'passed' }] });
  studio.child.kill('SIGINT');
  expect((await studio.ended).code).toBe(0);

  writeFileSync(join(cwd, 'use.ts'), libraryUser);
  const local = execa({ cwd, preferLocal: true });
  await local('tsc', ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node', 'use.ts']);
  expect((await local('node', ['use.js'])).stdout).toBe('passed,passed');

  // A module that only some command loads must not need a development package either.
  const loadAll = `import { readdirSync } from 'node:fs';
    const dist = './node_modules/surefoot/dist/';
    for (const path of readdirSync(dist, { recursive: true })) if (/^(?!web).*\\.js$/.test(path)) await import(dist + path);`;
  await local('node', ['--input-type=module', '-e', loadAll]);

  expect(existsSync(join(cwd, 'home/packages'))).toBe(false);
  await expectOnDemand(cwd);

  writeFileSync(join(cwd, 'model.gguf'), 'GGUF');
  expect(await start('build', doubling, '--model', 'local:model.gguf').ended).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/node-llama-cpp, is not usable.*--model ollama:/s),
  });
  rmSync(join(cwd, 'node_modules/@libsql'), { recursive: true });
  expect(await start('runs').ended).toMatchObject({ code: 3, stderr: expect.stringContaining('--omit=optional') });
});

/** Each feature installs its packages at its first use, and works with them. */
async function expectOnDemand(cwd: string): Promise<void> {
  const start = (env: NodeJS.ProcessEnv, ...args: string[]) =>
    startCommand(args, {
      cwd,
      env: { ...process.env, SUREFOOT_HOME: join(cwd, 'home'), ...env },
      launcher: [join(cwd, 'node_modules/.bin/surefoot')],
    });
  const offline = { npm_config_offline: 'true', npm_config_cache: scratch() };
  const { dir } = await obtainEncoder(defaultEmbedder, testModelsDir, {});
  const score = (env = {}) => start(env, 'score', 'python', '-r', doubling, '--embedder', dir, '--json').ended;
  expect(JSON.parse((await score(offline)).stdout).error).toMatchObject({
    kind: 'setup',
    message: expect.stringMatching(/^onnxruntime-web@.*could not be installed \(code ENOTCACHED/),
    hint: expect.stringContaining('npm install --prefix'),
  });
  expect(readdirSync(join(cwd, 'home/packages'))).toEqual([]);
  const scored = await score();
  expect(scored.stderr).toContain('Installing onnxruntime-web@');
  expect(JSON.parse(scored.stdout).projects[0].k).toBeGreaterThan(0);
  expect((await score(offline)).stdout).toContain('"projects"');

  const [cluster, s3] = await Promise.all([startCluster({ calls: 1 }), startS3()]);
  onTestFinished(async () => void (await Promise.all([cluster.stop(), s3.stop()])));
  const { SUREFOOT_QUEUE_URL, SUREFOOT_DATABASE_URL } = cluster.env;
  const env = { SUREFOOT_QUEUE_URL, SUREFOOT_DATABASE_URL, SUREFOOT_BLOB_URL: s3.url };
  // The two need the same packages at the same moment.
  const worker = start(env, 'worker', '--port', '0', '--model', 'openai:gpt-4.1', '--base-url', cluster.model.url);
  const submitter = start(env, 'build', requirementOf('packed'), '--chain', cluster.chain, '--out', 'queued');
  const ended = await Promise.race([submitter.ended, worker.ended]);
  expect(ended.code, ended.stderr).toBe(0);
  expect(readFileSync(join(cwd, 'queued/main.js'), 'utf8')).toContain('hello');
  expect(readdirSync(join(cwd, 'home/packages'))).toHaveLength(Object.keys(onDemand).length);
}
