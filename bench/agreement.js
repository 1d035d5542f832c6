// Do `local:` and a real llama-server, reached through `openai:`, give the same tokens the same probabilities?
// Usage, after `npm run build`: node bench/agreement.js <llama-server> <model.gguf>
import { once } from 'node:events';
import { createServer } from 'node:net';
import { availableParallelism, tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { openModel } from '../dist/models/open.js';

const tolerance = { mean: 0.01, worst: 0.15 };
const fewestTokens = 100;
const prompts = [
  'Write a Python function that merges two sorted lists.',
  'Write a JavaScript function that debounces another.',
  'Write a shell loop that renames every .txt file to .md.',
  'Write an SQL query for the three newest orders.',
  'Write a Python class for a stack.',
  'Explain what a hash table is.',
  'Why is the sky blue?',
  'Name three rivers and their countries.',
  'Write a short poem about rain.',
  'Translate "good morning" into French and German.',
  'What does git rebase do?',
  'Give a recipe for pancakes.',
];

const [serverPath, file] = process.argv.slice(2);
if (!file) {
  console.error('Usage: node bench/agreement.js <llama-server> <model.gguf>');
  process.exit(2);
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function untilHealthy(url) {
  for (let tries = 0; tries < 600; tries++) {
    if ((await fetch(`${url}/health`).catch(() => undefined))?.ok) return;
    await sleep(200);
  }
  throw new Error('llama-server did not start.');
}

/** Pairs of logprobs for the same token after the same text. The two draw differently, so replies part at some point. */
function pairsOf(ours, theirs) {
  if (ours.usage.promptTokens !== theirs.usage.promptTokens) throw new Error('The two built different prompts.');
  const pairs = { chosen: [], alternatives: [] };
  for (const [index, token] of ours.tokens.entries()) {
    const other = theirs.tokens[index];
    if (!other) break;
    for (const { text, logprob } of token.alternatives) {
      // Special tokens and pieces of a character have no text to be matched by.
      const same = text.includes('\uFFFD') ? undefined : other.alternatives.find((each) => each.text === text);
      if (same) pairs.alternatives.push([logprob, same.logprob]);
    }
    if (ours.text.slice(0, token.end) !== theirs.text.slice(0, other.end)) break;
    pairs.chosen.push([token.logprob, other.logprob]);
  }
  return pairs;
}

function summarise(pairs) {
  const gaps = pairs.map(([ours, theirs]) => Math.abs(Math.exp(ours) - Math.exp(theirs)));
  const mean = gaps.reduce((a, b) => a + b, 0) / gaps.length;
  const worst = Math.max(...gaps);
  const agree = gaps.length >= fewestTokens && mean <= tolerance.mean && worst <= tolerance.worst;
  return { n: gaps.length, mean: Number(mean.toFixed(4)), worst: Number(worst.toFixed(4)), agree };
}

/** What a provider would report if it took the probability after the temperature. */
function afterTemperature(reply, temperature) {
  const tokens = reply.tokens.map((token) => {
    const total = token.alternatives.reduce((sum, { logprob }) => sum + Math.exp(logprob / temperature), 0);
    return { ...token, logprob: token.logprob / temperature - Math.log(total) };
  });
  return { ...reply, tokens };
}

async function compare(local, served, temperature) {
  const all = { chosen: [], alternatives: [], control: [] };
  for (const [seed, content] of prompts.entries()) {
    const messages = [
      { role: 'system', content: 'You are a helpful assistant.' },
      { role: 'user', content },
    ];
    const request = { messages, temperature, seed, maxTokens: 48 };
    const [ours, theirs] = [await local.complete(request), await served.complete(request)];
    const { chosen, alternatives } = pairsOf(ours, theirs);
    all.chosen.push(...chosen);
    all.alternatives.push(...alternatives);
    if (temperature > 0) all.control.push(...pairsOf(afterTemperature(ours, temperature), theirs).chosen);
  }
  return Object.entries(all)
    .filter(([tokens]) => tokens !== 'control' || temperature > 0)
    .map(([tokens, pairs]) => ({ temperature, tokens, ...summarise(pairs) }));
}

const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const flags = `--host 127.0.0.1 --port ${port} --alias x -fa off -np 1 -c 2048`.split(' ');
const server = execa(serverPath, ['-m', file, '-t', String(Math.min(4, availableParallelism())), ...flags]);
try {
  await Promise.race([untilHealthy(url), server]);
  const options = { home: tmpdir(), env: {} };
  const served = await openModel({ model: 'openai:x', baseUrl: `${url}/v1` }, options);
  const local = await openModel({ model: `local:${file}`, profile: { window: 2048 } }, options);
  const rows = [...(await compare(local, served, 0)), ...(await compare(local, served, 0.2))];
  await Promise.all([local.close(), served.close()]);
  console.log(`Difference in probability; tolerance ${tolerance.mean} on average and ${tolerance.worst} at worst.`);
  console.log('The control takes probabilities after the temperature, and must not agree.');
  console.table(rows);
  process.exitCode = rows.every(({ tokens, agree }) => agree === (tokens !== 'control')) ? 0 : 1;
} finally {
  server.kill();
}
