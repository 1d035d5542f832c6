import { type ReactNode, useDeferredValue, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { number } from '../format.js';
import { Entry, type Open } from './entry.js';
import type { Moment } from './replay.js';

/** How many entries are drawn at once. */
const windowSize = 60;
/** The last of them fill the pane, so the first frame leaves out the others. */
const firstFrame = 20;

/** `wanted` is an event to scroll to. Otherwise the dialogue stays at its end until the reader scrolls away. */
export function Dialogue({
  moment,
  wanted,
  open,
}: {
  moment: Moment;
  wanted?: { seq: number };
  open: Open;
}): ReactNode {
  const { entries } = moment.story;
  const scroller = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [held, setHeld] = useState<number | null>(null);
  const last = Math.max(0, entries.length - windowSize);
  const from = Math.min(held ?? last, last);
  const shown = entries.slice(from, from + windowSize).slice(-useDeferredValue(windowSize, firstFrame));
  const [target, setTarget] = useState(wanted);

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new wish moves the window, not a new entry.
  useEffect(() => {
    if (wanted) goTo(entries.findIndex(({ seq }) => seq >= wanted.seq));
  }, [wanted]);

  useLayoutEffect(() => {
    if (target) scroller.current?.querySelector(`[data-seq="${target.seq}"]`)?.scrollIntoView({ block: 'start' });
  }, [target]);

  useLayoutEffect(() => {
    if (atEnd.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });

  function goTo(index: number): void {
    atEnd.current = false;
    setHeld(Math.max(0, index - windowSize / 2));
    setTarget({ seq: entries.at(index)?.seq ?? 0 });
  }

  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: { currentTarget: Element }): void {
    atEnd.current = from === last && scrollHeight - scrollTop - clientHeight < 40;
    setHeld(atEnd.current ? null : from);
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard.
    <section className="dialogue" ref={scroller} onScroll={onScroll} aria-label="Dialogue" tabIndex={0}>
      {from > 0 && (
        <button type="button" className="more" onClick={() => goTo(from)}>
          Earlier ({number(from)})
        </button>
      )}
      {shown.map((event) => (
        <div key={event.seq} data-seq={event.seq}>
          <Entry
            event={event}
            text={event.type === 'ask.started' ? moment.texts[event.key] : undefined}
            stalled={moment.summary.status !== 'running'}
            open={open}
          />
        </div>
      ))}
      {from < last && (
        <button type="button" className="more" onClick={() => goTo(from + windowSize)}>
          Later ({number(last - from)})
        </button>
      )}
    </section>
  );
}
