// How fast does `local:` write, probabilities included, against llama-bench on the same file, threads and depth?
// Usage, on an idle machine after `npm run build`: node bench/decoding.js <llama-bench> <model.gguf> [rounds]
import { tmpdir } from 'node:os';
import { execa } from 'execa';
import { describeLocalModel, openLocalModel } from '../dist/models/local/index.js';

const program = `import csv
import sys


def read_readings(path):
    """Returns the temperatures of each weather station in the file."""
    stations = {}
    with open(path, newline="", encoding="utf-8") as handle:
        for row in csv.DictReader(handle):
            stations.setdefault(row["station"], []).append(float(row["celsius"]))
    return stations


def describe(name, readings):
    average = sum(readings) / len(readings)
    return f"{name}: low {min(readings):.1f}, mean {average:.1f}, high {max(readings):.1f}"


def main():
    if len(sys.argv) != 2:
        print("usage: weather.py FILE", file=sys.stderr)
        sys.exit(2)
    for name, readings in sorted(read_readings(sys.argv[1]).items()):
        print(describe(name, readings))


if __name__ == "__main__":
    main()
`;

const workloads = [
  { name: 'plain', target: 0.9, ask: 'Write a Python module with a least-recently-used cache that expires entries.' },
  {
    name: 'rewrite',
    target: 1.5,
    ask: `\`\`\`python\n${program}\`\`\`\n\nRename the function describe to summary_line. Reply with the whole file.`,
  },
];

const [benchPath, file, roundsText = '3'] = process.argv.slice(2);
const rounds = Number(roundsText);
if (!file || !Number.isInteger(rounds) || rounds < 1) {
  console.error('Usage: node bench/decoding.js <llama-bench> <model.gguf> [rounds]');
  process.exit(2);
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const rounded = (value) => Number(value.toFixed(2));

/** The prefill is streamed once the prompt has been read, which starts the clock. */
async function timeReply(model, content) {
  const messages = [{ role: 'user', content }];
  let start;
  const { usage } = await model.complete(
    { messages, prefill: '```python', temperature: 0, seed: 1, maxTokens: 256 },
    {
      onText() {
        start ??= performance.now();
      },
      enough: (text) => text.endsWith('\n```'),
    },
  );
  return { ...usage, rate: usage.completionTokens / ((performance.now() - start) / 1000) };
}

async function timeReference({ promptTokens, completionTokens }, { threads, device }) {
  const flags = `-p 0 -n ${completionTokens} -d ${promptTokens} -t ${threads} -r 1 -o json`.split(' ');
  const { stdout } = await execa(benchPath, ['-m', file, ...flags, '-fa', device === 'cpu' ? '0' : '1']);
  return JSON.parse(stdout)[0].avg_ts;
}

const modelsDir = tmpdir();
const { engine } = await describeLocalModel(file, { modelsDir });
const model = await openLocalModel(file, { modelsDir, window: 2048 });
const rows = [];
for (const { name, target, ask } of workloads) {
  const runs = [];
  // The two take turns, so that a change in the machine's load falls on both.
  for (let round = 0; round < rounds; round++) {
    const ours = await timeReply(model, ask);
    runs.push({ ...ours, reference: await timeReference(ours, engine) });
  }
  rows.push({
    workload: name,
    tokens: runs[0].completionTokens,
    'local: tokens/s': rounded(median(runs.map(({ rate }) => rate))),
    'llama-bench tokens/s': rounded(median(runs.map(({ reference }) => reference))),
    ratio: rounded(median(runs.map(({ rate, reference }) => rate / reference))),
    target,
  });
}
await model.close();
console.log(`${engine.device}, ${engine.threads} threads; medians of ${rounds}.`);
console.table(rows);
