import type { ShownEvent } from '../../../src/apps/studio/shapes.js';
import type { Recorded, StepStatus } from '../../../src/core/events.js';
import { type Round, readKey } from '../../../src/core/key.js';
import { tokensOf } from '../format.js';

export type EventOf<Type> = Extract<Recorded, { type: Type }> & { candidate?: string };

export interface StepNode {
  key: string;
  seq: number;
  name: string;
  /** Such as `Try 2` or `Round 1`, for a step within a sample or a repeat. */
  round: string;
  status: StepStatus | 'open';
  detail: string;
  began: number;
  ms: number;
  tokens: number;
  children: StepNode[];
}

export interface Revision {
  event: EventOf<'revision'>;
  /** From 1. */
  number: number;
  decision?: { kept: boolean; reason: string };
}

/** All that the views of a run draw, folded from its events up to some moment. */
export interface Story {
  /** The steps that no other holds, by key. */
  steps: Map<string, StepNode>;
  /** What the dialogue shows, in order. A reply or a tool's call that has not ended is its start. */
  entries: ShownEvent[];
  revisions: Revision[];
}

/** Each event's time at work. It always rises, so that a moment names one event; stops take no time. */
export function clockOf(events: Recorded[]): number[] {
  let clock = 0;
  return events.map((event, index) => {
    const since = event.type === 'run.resumed' ? 0 : event.at - (events[index - 1] ?? event).at;
    clock += Math.max(since, 0.001);
    return clock;
  });
}

export function storyOf(events: ShownEvent[], clock: number[]): Story {
  const steps: Story['steps'] = new Map();
  const all = new Map<string, StepNode>();
  const speaking = new Map<string, number>();
  const entries: (ShownEvent | null)[] = [];
  const revisions: Revision[] = [];
  const byCandidate = new Map<string | undefined, Revision>();

  const holdersOf = (key: string): StepNode[] => readKey(key).holders.flatMap((holder) => all.get(holder) ?? []);
  const open = (key: string, seq: number, began: number): StepNode => {
    const { name, round } = readKey(key);
    const step: StepNode = {
      key,
      seq,
      name,
      round: round ? roundName(round) : '',
      status: 'open',
      detail: '',
      began,
      ms: 0,
      tokens: 0,
      children: [],
    };
    const [holder] = holdersOf(key);
    if (holder) holder.children.push(step);
    else steps.set(key, step);
    all.set(key, step);
    return step;
  };

  for (const [index, event] of events.entries()) {
    const now = clock[index] ?? 0;
    if (event.type === 'step.finished') {
      const step = all.get(event.key) ?? open(event.key, event.seq, now);
      Object.assign(step, { status: event.status, detail: event.detail, ms: now - step.began });
      continue;
    }
    if (event.type === 'step.started') {
      // A resumed run enters its unfinished steps again.
      if (all.has(event.key)) continue;
      open(event.key, event.seq, now);
    } else if (
      event.type === 'ask' ||
      event.type === 'ask.started' ||
      event.type === 'tool' ||
      event.type === 'tool.started'
    ) {
      const earlier = speaking.get(event.key);
      if (earlier !== undefined) entries[earlier] = null;
      if ('result' in event) speaking.delete(event.key);
      else speaking.set(event.key, entries.length);
      if (event.type === 'ask') {
        for (const step of holdersOf(event.key)) step.tokens += tokensOf(event.result.usage);
      }
    } else if (event.type === 'run.stopped' || event.type === 'run.resumed') {
      for (const place of speaking.values()) entries[place] = null;
      speaking.clear();
    } else if (event.type === 'revision') {
      const revision = { event, number: revisions.length + 1 };
      revisions.push(revision);
      byCandidate.set(event.candidate, revision);
    } else if (event.type === 'candidate') {
      const revision = byCandidate.get(event.snapshot);
      if (revision) revision.decision = event;
    } else if (event.type === 'gate' && event.sources) rejectLoser(event, revisions);
    entries.push(event);
  }
  const end = clock[events.length - 1] ?? 0;
  for (const step of all.values()) if (step.status === 'open') step.ms = end - step.began;
  return { steps, entries: entries.filter((entry) => entry !== null), revisions };
}

export function only<Type extends Recorded['type']>(events: ShownEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

/** Of a gate's two replies, the one that lost never becomes a candidate. */
function rejectLoser({ key, outcome }: EventOf<'gate'>, revisions: Revision[]): void {
  const { dialogue } = readKey(key);
  const winner = outcome === 'kept-second' ? 'second' : 'first';
  const loser = revisions.findLast(
    ({ event }) => readKey(event.key)[winner === 'second' ? 'dialogue' : 'retryOf'] === dialogue,
  );
  if (loser) loser.decision = { kept: false, reason: `the gate kept its ${winner} reply` };
}

const roundName = ({ loop, number }: Round): string => `${loop === 'sample' ? 'Try' : 'Round'} ${number}`;

/** A key in words: `coding/tries/sample.1/write/turn.0/assistant` is `coding · try 2 · write`. */
export function placeOf(key: string): string {
  return readKey(key)
    .way.map((part) => (typeof part === 'string' ? part : roundName(part).toLowerCase()))
    .join(' · ');
}
