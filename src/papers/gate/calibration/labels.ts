import { type EstimatorName, estimate } from '../../../confidence/estimators.js';
import type { Recorded } from '../../../core/events.js';
import { hashValue } from '../../../core/hash.js';
import { getReply } from '../../../journal/replies.js';
import type { Store } from '../../../journal/store.js';
import { type Handover, handoversOf } from './handovers.js';
import type { LabelSource } from './profile.js';

/** One source of labels, for the runs that it knows. */
export interface Labeller {
  source: LabelSource;
  knows(run: string): boolean;
  /** Null: there is no telling whether the reply was correct. */
  label(handover: Handover, run: string, events: Recorded[]): Promise<boolean | null>;
}

export const byNextSubtask: Labeller = {
  source: 'next-subtask',
  knows: () => true,
  label: async ({ passedNext }) => passedNext,
};

export interface LabelledReply {
  model: string;
  chain: string;
  subtask: string;
  correct: boolean;
  u: Partial<Record<EstimatorName, number | null>>;
}

export interface Gathered {
  runs: number;
  replies: LabelledReply[];
  /** The replies that were left out, by reason. */
  skipped: { unmeasured: number; unlabelled: number; repeated: number };
}

export interface Selection {
  chain?: string;
  model?: string;
  signal?: AbortSignal;
}

/** Scores and labels past replies. One that the reply cache served to several runs counts once. */
export async function gatherReplies(
  store: Store,
  labeller: Labeller,
  estimators: readonly EstimatorName[],
  selection: Selection = {},
): Promise<Gathered> {
  const runs = (await store.runs()).filter(
    ({ run, chain }) => labeller.knows(run) && chain === (selection.chain ?? chain),
  );
  const replies: LabelledReply[] = [];
  const skipped = { unmeasured: 0, unlabelled: 0, repeated: 0 };
  const counted = new Set<string>();
  for (const { run, chain } of runs) {
    selection.signal?.throwIfAborted();
    const events = await store.events(run);
    for (const handover of await handoversOf(events, store.blobs)) {
      const { subtask, ask } = handover;
      const { model, result } = ask;
      if (model !== (selection.model ?? model)) continue;
      const id = hashValue([model, chain, subtask, ask.messages, result.text]);
      if (result.tokens === null || counted.has(id)) {
        skipped[result.tokens === null ? 'unmeasured' : 'repeated']++;
        continue;
      }
      const correct = await labeller.label(handover, run, events);
      if (correct === null) {
        skipped.unlabelled++;
        continue;
      }
      counted.add(id);
      const reply = await getReply(store.blobs, result);
      const u = Object.fromEntries(estimators.map((name) => [name, estimate(name, reply)]));
      replies.push({ model, chain, subtask, correct, u });
    }
  }
  return { runs: runs.length, replies, skipped };
}
