import { ChevronsRight, Pause, Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo } from 'react';
import type { ShownEvent } from '../../../src/apps/studio/shapes.js';
import { duration, number } from '../format.js';
import { useKeys } from '../ui/keys.js';
import type { Replay } from './replay.js';
import { roleStyle } from './roles.js';

/** More marks than this would cover each other. */
const slots = 250;
const strides: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export function Scrubber({ events, replay }: { events: ShownEvent[]; replay: Replay }): ReactNode {
  const { clock, time, count, playing, seek, step, toggle } = replay;
  const end = clock.at(-1) ?? 0;
  const marks = useMemo(() => marksOf(events, clock), [events, clock]);
  useKeys({ p: toggle, j: () => step(1), k: () => step(-1) });
  const byEvent = (event: KeyboardEvent): void => {
    const by = strides[event.key];
    if (!by) return;
    event.preventDefault();
    step(by);
  };
  const share = (time ?? end) / end;
  return (
    <div className="scrubber">
      <button type="button" className="icon play" aria-label={playing ? 'Pause the replay' : 'Replay'} onClick={toggle}>
        {playing ? <Pause /> : <Play />}
      </button>
      <div className="track">
        {marks}
        <span className="unseen" style={{ left: `${share * 100}%` }} />
        <input
          type="range"
          aria-label="Moment of the run"
          aria-valuetext={`Event ${number(count)} of ${number(events.length)}`}
          max={1000}
          value={Math.round(share * 1000)}
          onChange={(event) => seek((event.target.valueAsNumber / 1000) * end)}
          onKeyDown={byEvent}
        />
      </div>
      <span className="clock">
        {duration(time ?? end)} <span className="faint">/ {duration(end)}</span>
      </span>
      <button
        type="button"
        className="icon"
        aria-label="Go to the present"
        disabled={time === null}
        onClick={() => seek(null)}
      >
        <ChevronsRight />
      </button>
    </div>
  );
}

/** A bar for each reply, in its role's colour, and for each round of checks. */
function marksOf(events: ShownEvent[], clock: number[]): ReactNode[] {
  const end = clock.at(-1) ?? 1;
  const spans = new Map<number, { event: ShownEvent; from: number; to: number }>();
  events.forEach((event, index) => {
    if (!('ms' in event)) return;
    const to = clock[index] ?? 0;
    const from = Math.max(0, to - event.ms);
    spans.set(Math.floor((from / end) * slots), { event, from, to });
  });
  return [...spans.values()].map(({ event, from, to }) => {
    const place = { left: `${(from / end) * 100}%`, width: `${((to - from) / end) * 100}%` };
    const failed = event.type === 'check' && event.result.results.some(({ status }) => status === 'fail');
    const look = event.type === 'ask' ? 'role' : event.type === 'check' ? `checks ${failed ? 'bad' : 'good'}` : 'quiet';
    const style = event.type === 'ask' ? { ...place, ...roleStyle(event.role) } : place;
    return <i key={event.seq} className={look} style={style} />;
  });
}
