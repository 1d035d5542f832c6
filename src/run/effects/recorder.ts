import type { Checkpoints } from '../../chain/runner.js';
import type { State } from '../../chain/state.js';
import type { EffectEvent, Recorded, RunEvent, StreamedText } from '../../core/events.js';
import { type Hash, hashValue } from '../../core/hash.js';
import type { RunSummary } from '../../core/result.js';
import type { Blobs } from '../../core/snapshot.js';
import { foldEvent, type Tally } from '../../journal/fold.js';
import { getJson, putJson } from '../../journal/json.js';
import type { Journal } from '../../journal/store.js';

type EffectOf<Type> = Extract<EffectEvent, { type: Type }>;

/** A run's journal as its one writer sees it: what was recorded before, and the way to record more. */
export interface Recorder {
  blobs: Blobs;
  events: Recorded[];
  emit(event: RunEvent): Promise<void>;
  has(fact: RunEvent): boolean;
  stream(key: string, text: string): void;
  /** The recorded effect that answered this very request, if there is one. */
  recorded<Type extends EffectEvent['type']>(type: Type, request: Hash): EffectOf<Type> | undefined;
  all<Type extends EffectEvent['type']>(type: Type): EffectOf<Type>[];
  /** The run so far, with its time counted up to now. */
  summary(): RunSummary;
  checkpoints: Checkpoints;
  /** The state after the step that finished last. */
  latestState(): Promise<State | null>;
}

/** These mark a moment. Every other event states a fact, which a replayed step must not state twice. */
const moments = /^(run\.|ask\.|(?:step|tool)\.started)/;

export function createRecorder(
  { run, journal, blobs, history }: { run: string; journal: Journal; blobs: Blobs; history: Recorded[] },
  onEvent?: (event: Recorded | StreamedText) => void,
): Recorder {
  const effects = new Map<string, EffectEvent>();
  const states = new Map<string, Hash>();
  const facts = new Set<Hash>();
  const events: Recorded[] = [];
  let tally: Tally | undefined;

  const note = (recorded: Recorded): void => {
    const { seq: _seq, at: _at, ...event } = recorded;
    events.push(recorded);
    tally = foldEvent(run, tally, recorded);
    if ('request' in event) effects.set(`${event.type}:${event.request}`, event);
    else if (event.type === 'step.finished') states.set(event.key, event.state);
    else if (!moments.test(event.type)) facts.add(hashValue(event));
  };
  const emit = async (event: RunEvent): Promise<void> => {
    if (facts.has(hashValue(event))) return;
    const recorded = await journal.append(event);
    note(recorded);
    onEvent?.(recorded);
  };
  history.forEach(note);

  return {
    blobs,
    events,
    emit,
    has: (fact) => facts.has(hashValue(fact)),
    stream(key, text) {
      journal.stream(key, text);
      onEvent?.({ type: 'text', key, text });
    },
    recorded: (type, request) => effects.get(`${type}:${request}`) as EffectOf<typeof type> | undefined,
    all: (type) => [...effects.values()].filter((event): event is EffectOf<typeof type> => event.type === type),
    summary() {
      if (!tally) throw new Error('The run has not started.');
      const { summary, at } = tally;
      return { ...summary, durationMs: summary.durationMs + (summary.status === 'running' ? Date.now() - at : 0) };
    },
    async latestState() {
      const state = [...states.values()].at(-1);
      return state ? getJson<State>(blobs, state) : null;
    },
    checkpoints: {
      async load(key) {
        const state = states.get(key);
        return state ? getJson<State>(blobs, state) : null;
      },
      async save(key, { state, status, detail }) {
        await emit({ type: 'step.finished', key, status, detail, state: await putJson(blobs, state) });
      },
    },
  };
}

type Of<Type> = Extract<EffectEvent, { type: Type }>;

/** Performs an effect and records it, unless the journal already holds the answer to the same request. */
export async function once<Type extends EffectEvent['type'], Result extends Of<Type>['result']>(
  recorder: Recorder,
  head: { type: Type } & Omit<Of<Type>, 'request' | 'result' | 'ms'>,
  asked: unknown,
  signal: AbortSignal,
  perform: () => Promise<Result>,
): Promise<Result> {
  const request = hashValue(asked);
  const earlier = recorder.recorded<Type>(head.type, request);
  if (earlier) return earlier.result as Result;
  const began = Date.now();
  const result = await perform();
  // What an interrupt cut short is no result.
  signal.throwIfAborted();
  await recorder.emit({ ...head, request, result, ms: Date.now() - began } as unknown as EffectEvent);
  return result;
}
