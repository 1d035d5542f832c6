// Whether ten times the input costs about ten times the CPU, just below each limit. Exits with 1 past thirty times.
// Usage: npm run build && node bench/limits.js [part of a name]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isLooping } from '../dist/agent/reply/endings.js';
import { readFiles } from '../dist/agent/reply/files.js';
import { readTasks } from '../dist/apps/eval/tasks.js';
import { parse } from '../dist/apps/studio/route.js';
import { startBody } from '../dist/apps/studio/schemas.js';
import '../dist/papers/index.js';
import { loadChain } from '../dist/chain/load.js';
import { carryLines, measureLines } from '../dist/confidence/lines.js';
import { collect } from '../dist/models/served/collect.js';
import { readFolder } from '../dist/project/pin.js';
import { createTask } from '../dist/run/job.js';
import { excerptOf } from '../dist/run/start/incident.js';
import { readExamples } from '../dist/spec/examples.js';
import { assessParts } from '../dist/spec/parts.js';
import { python } from '../dist/toolchains/python/index.js';

const worstRatio = 30;
const dir = mkdtempSync(join(tmpdir(), 'surefoot-bench-'));
const many = (count, item) => Array.from({ length: count }, (_, n) => item(n)).join('');
const source = (chars) => many(chars / 50, (n) => `def f${n}(a):\n    return g(a, ${n}) + len("abc")\n\n`);
const fenced = (path, text) => `${path}\n\`\`\`python\n${text}\`\`\`\n`;
function saved(name, text) {
  writeFileSync(join(dir, name), text);
  return join(dir, name);
}

const requirement = (text) => () => {
  const { target } = createTask(text, {});
  const cases = readExamples(text, target).examples.map((example) => example.case);
  assessParts({ requirement: text, files: new Map(), cases, evidence: { results: [] }, claims: [] });
};
const reply =
  (text, existing = []) =>
  async () => {
    const context = { existing: new Map(existing), expected: [], parses: async () => true };
    const { files, problems } = await readFiles({ text, finish: 'stop' }, context);
    if (files.length === 0) throw new Error(problems.join(' '));
  };

/** The larger size, and what prepares the work for a size. */
const subjects = {
  'requirement in prose, characters': [
    190_000,
    (size) => requirement(many(size / 50, (n) => `Option ${n} prints the \`total\` of each order. `)),
  ],
  'requirement of examples, characters': [
    190_000,
    (size) => requirement(many(size / 50, (n) => `Then:\n\`\`\`\n$ python main.py ${n}\n${n * 2}\n\`\`\`\n`)),
  ],
  'requirement of one word, characters': [190_000, (size) => requirement('a'.repeat(size))],
  'streamed reply, tokens': [
    32_000,
    (size) => {
      const pieces = source(size * 4)
        .match(/[\s\S]{1,4}/g)
        .map((text) => ({ text, entries: [{ token: text, logprob: -0.1 }] }));
      return () => collect(pieces, '', { enough: isLooping });
    },
  ],
  'reply of 35 KB files, files': [100, (size) => reply(many(size, (n) => fenced(`m${n}.py`, source(35_000))))],
  'file in a reply, bytes': [900_000, (size) => reply(fenced('main.py', source(size)))],
  'file that is sent again, bytes': [
    900_000,
    (size) => reply(fenced('main.py', source(size)), [['main.py', source(size - 100)]]),
  ],
  'file that is edited, bytes': [
    900_000,
    (size) =>
      reply(fenced('main.py', '<<<<<<< SEARCH\ndef f7(a):\n=======\ndef f7(a=1):\n>>>>>>> REPLACE\n'), [
        ['main.py', source(size)],
      ]),
  ],
  'file that is checked for placeholders, bytes': [
    900_000,
    (size) => {
      const files = new Map([['main.py', source(size)]]);
      return () => python.placeholders(files);
    },
  ],
  'line map, bytes': [
    900_000,
    (size) => {
      const text = source(size);
      const tokens = Array.from({ length: text.length / 4 }, (_, n) => ({
        start: n * 4,
        end: n * 4 + 4,
        logprob: -0.1,
        alternatives: [],
      }));
      const spans = [{ replyStart: 0, fileStart: 0, length: text.length }];
      return () =>
        carryLines(
          measureLines('main.py', text, { reply: 'r', text, tokens, spans }),
          measureLines('main.py', `x = 1\n${text}`),
        );
    },
  ],
  'project, files': [
    10_000,
    (size) => {
      mkdirSync(join(dir, `project${size}`));
      for (let n = 0; n < size; n++) saved(`project${size}/m${n}.py`, `x = ${n}\n`.repeat(300));
      return () => readFolder(join(dir, `project${size}`));
    },
  ],
  'chain, steps': [
    10_000,
    (size) => {
      const steps = many(size, () => '      - { kind: write, assistant: programmer, prompt: "{{requirement}}" }\n');
      const file = saved('chain.yaml', `phases:\n  - name: a\n    steps:\n${steps}`);
      return () => loadChain(file, dir);
    },
  ],
  'task set, rows': [
    100_000,
    (size) => {
      const file = saved(
        'tasks.csv',
        `Name,Description\n${many(size, (n) => `t${n},Show the total of order ${n}.\n`)}`,
      );
      return () => readTasks([file]);
    },
  ],
  'log, bytes': [
    16_000_000,
    (size) => {
      const log = many(
        size / 80,
        (n) => `2025-01-01 10:00:00 ${n % 50 ? 'INFO' : 'ERROR'} request ${n} for /orders/${n} took 12 ms\n`,
      );
      return () => excerptOf(log);
    },
  ],
  'HTTP body, bytes': [
    2_000_000,
    (size) => {
      const body = JSON.stringify({ text: 'word '.repeat(size / 5) });
      return () => parse(startBody, JSON.parse(body));
    },
  ],
};

/** The least of three, so that warming up does not flatter the ratio. */
async function cpuMs(work) {
  const times = [];
  for (let n = 0; n < 3; n++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
  }
  return Math.min(...times);
}

try {
  console.log('| Input | Size | CPU for a tenth | CPU | Ratio |\n|---|---|---|---|---|');
  for (const [name, [size, prepare]] of Object.entries(subjects)) {
    if (!name.includes(process.argv[2] ?? '')) continue;
    const small = await cpuMs(prepare(size / 10));
    const large = await cpuMs(prepare(size));
    const cells = [
      name,
      size.toLocaleString('en'),
      `${small.toFixed(1)} ms`,
      `${large.toFixed(1)} ms`,
      (large / small).toFixed(1),
    ];
    console.log(`| ${cells.join(' | ')} |`);
    if (large / small > worstRatio) process.exitCode = 1;
  }
} finally {
  rmSync(dir, { recursive: true });
}
