import type { Evidence, PackageStatus } from './evidence.js';
import type { Hash } from './hash.js';
import type { Reply } from './model.js';
import type { Report, Stop } from './result.js';
import type { Origin, Snapshot } from './snapshot.js';
import type { Target, Task } from './task.js';
import type { ToolOutcome, ToolUse } from './tools.js';

export type StepStatus = 'done' | 'skipped' | 'timed-out' | 'failed';

/** A reply as the journal holds it: its tokens are blobs that `unpackTokens` reads, or null if unmeasured. */
export type RecordedReply = Omit<Reply, 'tokens' | 'callTokens'> & {
  tokens: Hash | null;
  callTokens?: Record<string, Hash>;
  /** What the model turned out not to take, so that a resumed run learns it at the same call. */
  lacks?: ('tools' | 'images')[];
};

/** Every effect is recorded in this form. `request` is the hash of what was asked: resume reuses it while that is unchanged. */
export interface EffectRecord<Type extends string, Result> {
  type: Type;
  key: string;
  request: Hash;
  result: Result;
  ms: number;
}

/** Extensions declare their events here, each under its type. */
// biome-ignore lint/suspicious/noEmptyInterface: filled by declaration merging
export interface AddedEvents {}
type AddedEvent = AddedEvents[keyof AddedEvents];

export type EffectEvent =
  | Extract<AddedEvent, { request: Hash }>
  /** `messages` is a blob of the JSON messages that were sent. */
  | (EffectRecord<'ask', RecordedReply> & { role: string; model: string; temperature: number; messages: Hash })
  | EffectRecord<'check', Evidence>
  | (EffectRecord<'tool', ToolOutcome> & ToolUse)
  | (EffectRecord<'install', PackageStatus[]> & { made?: { files: Snapshot; target?: Target } })
  /** An image from a service, whose price is unknown. */
  | EffectRecord<'draw', Hash | null>
  /** Empty feedback is approval. `snapshot` is the code with the person's own edits. */
  | EffectRecord<'consult', { feedback: string; snapshot: Snapshot }>;

/** Keys are hierarchical, such as `coding/program/sample.2/write/turn.0/assistant`. */
export type RunEvent =
  /** `definition` is a blob of the resolved chain and settings, as JSON. It never holds a key. */
  | { type: 'run.started'; task: Task; out: string; chain: string; model: string; definition: Hash }
  | { type: 'run.resumed'; out: string; model: string; definition: Hash }
  | { type: 'run.stopped'; stop: Stop }
  | { type: 'run.finished'; report: Report }
  /** What a person did with a finished run's change. */
  | { type: 'change.undone' | 'change.applied' }
  /** `instructor` and `assistant` are role titles. */
  | { type: 'step.started'; key: string; kind: string; name: string; instructor?: string; assistant?: string }
  /** `state` is a blob of the state after the step, as JSON. */
  | { type: 'step.finished'; key: string; status: StepStatus; detail: string; state: Hash }
  | { type: 'ask.started'; key: string; role: string; model: string }
  | ({ type: 'tool.started' } & ToolUse)
  | { type: 'ask.retried'; key: string; message: string; waitMs: number }
  | EffectEvent
  | AddedEvent
  | { type: 'reply.rejected'; key: string; problem: string }
  /** Something was left out or shortened so that the prompt fits. */
  | { type: 'context.fitted'; key: string; window: number; promptTokens: number; reductions: string[] }
  | { type: 'memory.compressed'; key: string; note: string; fromChars: number; toChars: number }
  /** `key` is that of the reply that made it. */
  | { type: 'revision'; key: string; parent: Snapshot; snapshot: Snapshot; paths: string[]; origins: Origin[] }
  /** A person's turn. Files that they edit in `dir` before answering are kept. A worker has no such folder. */
  | { type: 'consult.asked'; key: string; question: string; dir?: string }
  | { type: 'candidate'; key: string; snapshot: Hash; kept: boolean; reason: string }
  | { type: 'test.withdrawn'; key: string; id: string; title: string; reason: string }
  | { type: 'notice'; key: string; message: string };

/** An event in the journal. `seq` counts from 1 within its run; `at` is in milliseconds since the epoch. */
export type Recorded<Event = RunEvent> = Event & { seq: number; at: number };

/** Text of the reply `key` that is still streaming. Disposable: resume ignores it. */
export interface StreamedText {
  type: 'text';
  key: string;
  text: string;
}
