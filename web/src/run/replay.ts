import { useEffect, useMemo, useState } from 'react';
import type { RunSummary } from '../../../src/core/result.js';
import { foldRun } from '../../../src/journal/fold.js';
import type { LiveRun } from './live.js';
import { clockOf, type Story, storyOf } from './story.js';

const tickMs = 50;
/** However long the run took, its replay takes between these. */
const [shortestMs, longestMs] = [5000, 30_000];

export interface Replay {
  clock: number[];
  /** On the clock. Null: the present. */
  time: number | null;
  /** How many events have happened by then. */
  count: number;
  playing: boolean;
  seek(time: number | null): void;
  step(by: number): void;
  toggle(): void;
}

/** The run as it stood at the replay's moment. */
export interface Moment extends Pick<LiveRun, 'events' | 'texts'> {
  summary: RunSummary;
  story: Story;
}

export function useReplay({ events, texts, summary }: LiveRun): [Replay, Moment] {
  const clock = useMemo(() => clockOf(events), [events]);
  const [time, setTime] = useState<number | null>(null);
  const [wantsPlay, setPlaying] = useState(false);
  const playing = wantsPlay && time !== null;
  const end = clock.at(-1) ?? 0;
  const count = time === null ? events.length : Math.max(1, clock.findLastIndex((at) => at <= time) + 1);

  useEffect(() => {
    if (!playing) return;
    const stride = (end / Math.min(Math.max(end, shortestMs), longestMs)) * tickMs;
    const timer = setInterval(
      () => setTime((now) => (now === null || now + stride >= end ? null : now + stride)),
      tickMs,
    );
    return () => clearInterval(timer);
  }, [playing, end]);

  const seek = (to: number | null): void => {
    setPlaying(false);
    setTime(to === null || to >= end ? null : to);
  };
  const toggle = (): void => {
    setTime(time ?? 0);
    setPlaying(!playing);
  };
  const step = (by: number): void => seek(clock[Math.max(0, count - 1 + by)] ?? null);

  const past = useMemo(() => {
    const seen = events.slice(0, count);
    return { events: seen, story: storyOf(seen, clock) };
  }, [events, count, clock]);
  const replaying = time !== null;
  const then = useMemo(() => replaying && foldRun(summary.run, past.events), [replaying, summary.run, past]);
  const moment =
    time === null || !then
      ? { ...past, summary, texts }
      : { ...past, summary: { ...then, durationMs: time }, texts: writtenBy(time, events, clock, count) };
  return [{ clock, time, count, playing, seek, step, toggle }, moment];
}

/** The journal does not time each token, so a reply in flight is shown as if written at an even pace. */
function writtenBy(time: number, events: LiveRun['events'], clock: number[], count: number): Record<string, string> {
  const next = events[count];
  if (next?.type !== 'ask') return {};
  const [from = 0, to = 0] = [clock[count - 1], clock[count]];
  const { text } = next.result;
  return { [next.key]: text.slice(0, Math.round((text.length * (time - from)) / (to - from))) };
}
