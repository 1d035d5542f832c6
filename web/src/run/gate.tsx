import { BookOpen, Gauge } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { ShownEvent } from '../../../src/apps/studio/shapes.js';
import { readKey } from '../../../src/core/key.js';
import { Diff } from '../code/diff.js';
import { exact, sentence } from '../format.js';
import { unfenced } from '../ui/markdown.js';
import { Fold, Some } from '../ui/more.js';
import { Empty } from '../ui/states.js';
import { type EventOf, only, placeOf } from './story.js';

type Gate = EventOf<'gate'>;

const outcomes: Record<Gate['outcome'], string> = {
  'let-through': 'let through',
  'nothing-found': 'nothing found to look up',
  'kept-first': 'first reply kept',
  'kept-second': 'second reply kept',
};

export function gateSummary({ u, threshold, outcome, mode }: Gate): string {
  const score = u === null ? 'unmeasured' : `u ${exact(u)} against ${exact(threshold)}`;
  return `Gate${mode === 'calibrated' ? '' : ` (${mode})`}: ${score}, ${outcomes[outcome]}`;
}

export function Gates({ gates, events, seq }: { gates: Gate[]; events: ShownEvent[]; seq?: number }): ReactNode {
  if (gates.length === 0) {
    return (
      <Empty icon={Gauge} title="No gate decisions">
        <p>In a gated step, a reply whose uncertainty u is above the threshold is looked up and asked for again.</p>
      </Empty>
    );
  }
  const scale = gates.reduce((most, { u, threshold }) => Math.max(most, u ?? 0, threshold), 0) * 1.25 || 1;
  return (
    <Some of={gates}>
      {(gate) => <Decision key={gate.seq} gate={gate} events={events} scale={scale} chosen={gate.seq === seq} />}
    </Some>
  );
}

function Decision(props: { gate: Gate; events: ShownEvent[]; scale: number; chosen: boolean }): ReactNode {
  const { gate, events, scale, chosen } = props;
  const { u, threshold, query, outcome } = gate;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (chosen) card.current?.scrollIntoView({ block: 'nearest' });
  }, [chosen]);
  const { dialogue } = readKey(gate.key);
  const replies = only(events, 'ask');
  const first = replies.findLast(({ key }) => key === gate.key);
  const second = replies.findLast(({ key }) => {
    const { retryOf, speaker } = readKey(key);
    return retryOf === dialogue && speaker !== 'instructor';
  });
  // The same query is looked up once in a run, so the passages may stand under an earlier step.
  const passages = only(events, 'lookup').findLast(
    (lookup) => lookup.seq < gate.seq && JSON.stringify(lookup.query) === JSON.stringify(query),
  )?.result;
  const at = (value: number): string => `${(value / scale) * 100}%`;

  return (
    <article ref={card} className={outcome === 'let-through' ? 'gate' : 'gate fired'} aria-current={chosen}>
      <header>
        <h3>{sentence(placeOf(gate.key))}</h3>
        <span className={`pill ${outcome === 'let-through' ? 'quiet' : 'doubt'}`}>{sentence(outcomes[outcome])}</span>
      </header>
      <div className="gauge">
        <span className="above" style={{ left: at(threshold) }}>
          <small>threshold {exact(threshold)}</small>
        </span>
        {u !== null && (
          <span className="value" style={{ width: at(u) }}>
            <b>u {exact(u)}</b>
          </span>
        )}
      </div>
      <small>
        {u === null && 'The reply is unmeasured. '}Estimator {gate.estimator}, mode {gate.mode}.
        {outcome === 'kept-first' && !query && ' It had passed the checks, so nothing was looked up.'}
      </small>
      {query && (
        <p className="query">
          <span className="eyebrow">Looked up</span>
          {query.symbols.map((symbol) => (
            <code key={symbol}>{symbol}</code>
          ))}
          <q>{query.text}</q>
        </p>
      )}
      {[...(passages ?? []).entries()].map(([place, { title, text, source }]) => (
        <Fold
          key={place}
          className="check"
          title={
            <>
              <BookOpen />
              <span>{title}</span>
              <small>{source}</small>
            </>
          }
        >
          <pre className="output">{text}</pre>
        </Fold>
      ))}
      {first && second && (
        <Change first={first.result.text} second={second.result.text} open={outcome === 'kept-second'} />
      )}
    </article>
  );
}

function Change({ first, second, open }: { first: string; second: string; open: boolean }): ReactNode {
  const [before, after] = [unfenced(first), unfenced(second)];
  return (
    <Fold className="file" open={open} title="What changed in the second reply">
      <Diff before={before.text} after={after.text} path={after.language} />
    </Fold>
  );
}
