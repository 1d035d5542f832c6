// How long `change` takes to have its first prompt ready in a git repository of 10,000 files. Exits with 1 past 5 s.
// Usage: npm run build && node bench/repo-first-prompt.js [files]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { firstPrompt } from './repo-prompt.js';

const count = Number(process.argv[2] ?? 10_000);
const limitMs = 5000;
const words = 'order invoice customer price stock parcel route account ledger report export token cache queue'.split(
  ' ',
);
const word = (n) => words[n % words.length];
const body = (n, k) =>
  `def ${word(n + k)}_${word(n * 3 + k)}_${n}(items, rate):\n    """Work out the ${word(k)} of each ${word(n)}."""\n` +
  `    total = sum(item.${word(n + 2 * k)} for item in items)\n    return round(total * rate, ${k})\n\n\n`;

const repo = mkdtempSync(join(tmpdir(), 'surefoot-bench-'));
try {
  let bytes = 0;
  for (let n = 0; n < count; n++) {
    const text = Array.from({ length: 20 }, (_, k) => body(n, k)).join('');
    mkdirSync(join(repo, `app/part${n % 200}`), { recursive: true });
    writeFileSync(join(repo, `app/part${n % 200}/${word(n)}_${n}.py`), text);
    bytes += text.length;
  }
  writeFileSync(join(repo, 'app/discounts.py'), 'def loyalty_discount(order):\n    return order.total * 0.5\n');
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@localhost', '-c', 'gc.auto=0'];
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    execFileSync('git', [...identity, ...args], { cwd: repo });

  const request =
    "The loyalty discount takes half off a customer's order, and the invoice total is wrong. It should be 5%.";
  const { prompt, ms, cpuMs } = await firstPrompt(repo, request, 8000);
  const found = prompt.includes('order.total * 0.5');
  console.log({ files: count, megabytes: Math.round(bytes / 1e6), ms, cpuMs, load: loadavg()[0], found });
  process.exitCode = found && ms < limitMs ? 0 : 1;
} finally {
  rmSync(repo, { recursive: true, force: true });
}
