// How long the studio takes to open a list of 5,000 runs and a run of 10,000 events, in Chromium.
// Usage: npm run build && node bench/studio-open.js [runs] [events] [repeats]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import which from 'which';
import '../dist/papers/index.js';
import { loadChain } from '../dist/chain/load.js';
import { hashValue } from '../dist/core/hash.js';
import { putJson } from '../dist/journal/json.js';
import { openStore } from '../dist/journal/open.js';
import { quantile } from '../dist/papers/statistics.js';

const [runs = 5000, events = 10_000, repeats = 7] = process.argv.slice(2).map(Number);
const limitMs = 1000;
const target = { language: 'python', entry: 'main.py', kind: 'command' };
const checks = Array.from({ length: 7 }, (_, n) => ({
  id: `static:${n}`,
  source: 'static',
  title: `Check number ${n}`,
  status: 'pass',
  compares: false,
  detail: '',
}));
const codeOf = (n) => Array.from({ length: 30 }, (_, line) => `value_${line} = compute("${n}", ${line})\n`).join('');

/** One try of a sample, as a run records it. */
async function tryOf(n, { blobs }, blob) {
  const [write, check] = ['write', 'check'].map((name) => `coding/tries/sample.${n}/${name}`);
  const who = { key: `${write}/turn.0/assistant`, role: 'Programmer', model: 'local:bench' };
  const snapshot = { 'main.py': { hash: await blobs.put(codeOf(n)), executable: false } };
  const usage = { promptTokens: 400, completionTokens: 300, cachedTokens: 0, estimated: false, costUsd: 0 };
  const result = { text: `\`\`\`python\n${codeOf(n)}\`\`\``, finish: 'stop', usage, tokens: null };
  return [
    { type: 'step.started', key: write, kind: 'write', name: 'write', assistant: 'Programmer' },
    { type: 'ask.started', ...who },
    { type: 'ask', ...who, request: blob, temperature: 0, messages: blob, result, ms: 1 },
    { type: 'revision', key: who.key, parent: {}, snapshot, paths: ['main.py'], origins: [] },
    { type: 'step.finished', key: write, status: 'done', detail: 'wrote main.py', state: blob },
    { type: 'step.started', key: check, kind: 'check', name: 'check' },
    { type: 'check', key: check, request: blob, result: { snapshot: blob, suite: blob, results: checks }, ms: 1 },
    { type: 'candidate', key: check, snapshot: hashValue(snapshot), kept: false, reason: 'it does no better' },
    { type: 'step.finished', key: check, status: 'done', detail: '7 of 7 checks pass', state: blob },
  ];
}

async function fill(home) {
  const store = await openStore({ home });
  const definition = await putJson(store.blobs, { chain: loadChain('surefoot', home), settings: {} });
  const long = [{ type: 'step.started', key: 'coding/tries', kind: 'sample', name: 'tries' }];
  for (let n = 0; long.length < events; n++) long.push(...(await tryOf(n, store, definition)));
  for (let n = 0; n < runs; n++) {
    const journal = await store.journal(`run${n}`);
    const task = { requirement: `Program ${n}. ${'It reads a file and prints a table. '.repeat(12)}`, target };
    await journal.append({ type: 'run.started', task, out: home, chain: 'surefoot', model: 'local:bench', definition });
    for (const event of n === 0 ? long.slice(0, events - 2) : []) await journal.append(event);
    await journal.append({ type: 'run.stopped', stop: { kind: 'interrupted', message: 'The last event.' } });
    await journal.release();
  }
  await store.close();
}

/** From the start of navigation in a fresh profile until the frame after `selector` has appeared. `cpu` is the page's main thread alone. */
async function timeToOpen(browser, { origin, token }, route, selector) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(
    ([token, selector]) => {
      localStorage.setItem('token', token);
      window.opened = new Promise((resolve) => {
        const look = () =>
          requestAnimationFrame(document.querySelector(selector) ? () => resolve(performance.now()) : look);
        look();
      });
    },
    [token, selector],
  );
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(`${origin}/#${route}`);
  const wall = await page.evaluate(() => window.opened);
  const { metrics } = await devtools.send('Performance.getMetrics');
  await page.close();
  return { wall, cpu: metrics.find(({ name }) => name === 'TaskDuration').value * 1000 };
}

const home = mkdtempSync(join(tmpdir(), 'surefoot-bench-'));
await fill(home);
const bin = new URL('../bin/surefoot.js', import.meta.url);
const studio = execa(bin, ['studio', '--json'], { env: { SUREFOOT_HOME: home }, reject: false });
const browser = await chromium.launch({
  executablePath: process.env.CHROME_PATH ?? which.sync('chromium'),
  args: ['--disable-gpu', '--disable-quic'],
});
try {
  const address = JSON.parse((await studio.iterable({ preserveNewlines: false }).next()).value);
  console.log(`${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Chromium ${browser.version()}`);
  for (const [name, route, selector] of [
    [`A list of ${runs} runs`, '/runs', '.run-row'],
    [`A run of ${events} events`, '/runs/run0', `[data-seq="${events}"]`],
  ]) {
    const times = [];
    for (let n = 0; n < repeats; n++) times.push(await timeToOpen(browser, address, route, selector));
    const [walls, busy] = [times.map(({ wall }) => wall), times.map(({ cpu }) => cpu)];
    const [median, slowest, cpu] = [quantile(walls, 0.5), Math.max(...walls), quantile(busy, 0.5)].map(Math.round);
    console.log(`${name}: median ${median} ms, slowest ${slowest} ms, page CPU ${cpu} ms, n = ${repeats}`);
    if (median >= limitMs) process.exitCode = 1;
  }
} finally {
  await browser.close();
  studio.kill();
  await studio;
  rmSync(home, { recursive: true });
}
