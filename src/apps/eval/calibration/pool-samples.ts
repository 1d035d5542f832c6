import type { State } from '../../../chain/state.js';
import { printed } from '../../../confidence/agreement.js';
import { estimate, estimatorNames } from '../../../confidence/estimators.js';
import type { Recorded } from '../../../core/events.js';
import { isWithin, readKey } from '../../../core/key.js';
import type { Blobs } from '../../../core/snapshot.js';
import { getJson } from '../../../journal/json.js';
import { getReply } from '../../../journal/replies.js';
import type { PoolSample } from '../../../papers/gate/calibration/pool-file.js';
import type { Sandbox } from '../../../sandbox/sandbox.js';
import { linesOf } from '../../../toolchains/cases.js';
import { createExaminer } from '../hidden.js';
import type { EvalTask } from '../tasks.js';
import { examineSnapshot } from './judge.js';

export interface Bench {
  blobs: Blobs;
  sandbox: Sandbox;
  cacheDir: string;
  signal: AbortSignal;
}

const rounded = (value: number): number => Number(value.toPrecision(4));

/** Each reply of a pool's run, with the check that followed it and with the task's hidden checks. */
export async function samplesOf(task: EvalTask, events: Recorded[], bench: Bench): Promise<PoolSample[]> {
  const { blobs } = bench;
  const heard: string[] = [];
  const examiner = createExaminer({ ...bench, sandbox: overhearing(bench.sandbox, heard) });
  const numbers = new Map([['', 0]]);
  const numberOf = (output = ''): number => numbers.get(output) ?? numbers.set(output, numbers.size).size - 1;
  const samples: PoolSample[] = [];
  try {
    for (const check of events) {
      if (check.type !== 'step.finished') continue;
      const { name, round, holders } = readKey(check.key);
      const [place = ''] = holders;
      if (round?.loop !== 'sample' || name !== 'check') continue;
      const ask = events.findLast((event) => event.type === 'ask' && isWithin(event.key, place));
      if (ask?.type !== 'ask') throw new Error(`${place} has no reply.`);
      const reply = await getReply(blobs, ask.result);
      const { working } = await getJson<State>(blobs, check.state);
      const results = working.evidence?.results ?? [];
      const examples = results.filter(({ source }) => source === 'example');
      heard.length = 0;
      const hidden = await examineSnapshot(task, working, { blobs, examiner });
      const scores = estimatorNames.map((name) => [name, estimate(name, reply)] as const);
      samples.push({
        temperature: ask.temperature,
        u: Object.fromEntries(scores.map(([name, u]) => [name, u === null ? null : rounded(u)])),
        logprobs: reply.tokens?.map(({ logprob }) => Number(logprob.toFixed(3)) + 0) ?? null,
        examples: examples.map(({ status }) => status === 'pass'),
        faults: results.filter(({ source, status }) => source !== 'example' && status === 'fail').length,
        outputs: examples.map((result) => numberOf(printed(result))),
        hidden,
        hiddenOutputs: hidden.map((_, at) => numberOf(heard[at])),
      });
    }
    return samples;
  } finally {
    await examiner.close();
  }
}

/** Notes what the commands of each box printed, or nothing if the last of them failed. A hidden check has one box. */
function overhearing(sandbox: Sandbox, heard: string[]): Sandbox {
  return {
    name: sandbox.name,
    async open(setup) {
      const box = await sandbox.open(setup);
      const at = heard.push('') - 1;
      const lines: string[] = [];
      return {
        ...box,
        async run(command) {
          const exit = await box.run(command);
          lines.push(...linesOf(exit.stdout));
          heard[at] = exit.code === 0 && exit.limit === null ? lines.join('\n') : '';
          return exit;
        },
      };
    },
  };
}
