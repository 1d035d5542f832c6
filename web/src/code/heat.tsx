import { type ReactNode, type SyntheticEvent, useEffect, useMemo, useRef, useState } from 'react';
import type { FileConfidence, LineConfidence, TokenConfidence } from '../../../src/confidence/lines.js';
import { percent } from '../format.js';
import { Pieces, useLines } from './code.js';
import { type Piece, slice } from './pieces.js';

/** A token is one step hotter for each of these that its probability is below. */
const steps = [0.9, 0.7, 0.5, 0.25];

export const heatOf = (probability: number): string => `heat-${steps.filter((step) => probability < step).length}`;

/** A token's text where it stands alone, so that its spacing can be seen. */
export function tokenText(text: string): string {
  return text.trim() === '' || /[\n\t]/.test(text) ? text.replace(/\n\s*/g, '↵').replace(/\s/g, '␣') : text.trim();
}

export function HeatLegend(): ReactNode {
  return (
    <span className="legend" title={`Below ${steps.map(percent).join(', ')}`}>
      sure
      <i className="heat-0" />
      {steps.map((step, index) => (
        <i key={step} className={`heat-${index + 1}`} />
      ))}
      guessing
    </span>
  );
}

interface Hover {
  token: TokenConfidence;
  text: string;
  box: DOMRect;
}

export function HeatMap({ file, wanted }: { file: FileConfidence; wanted?: { line?: number } }): ReactNode {
  const lines = useLines(file.lines.map(({ text }) => `${text}\n`).join(''), file.path);
  const [hover, setHover] = useState<Hover>();
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const row = root.current?.children[(wanted?.line ?? 0) - 1];
    row?.scrollIntoView({ block: 'center' });
    // Once the scrolling is over, since that closes the alternatives.
    requestAnimationFrame(() => row?.querySelector<HTMLElement>('[data-weakest]')?.focus({ preventScroll: true }));
  }, [wanted]);
  useEffect(() => {
    const hide = (event: Event): void => {
      if (event.type === 'scroll' || (event as KeyboardEvent).key === 'Escape') setHover(undefined);
    };
    const done = new AbortController();
    for (const type of ['scroll', 'keydown']) addEventListener(type, hide, { capture: true, signal: done.signal });
    return () => done.abort();
  }, []);

  const rows = useMemo(
    () =>
      lines.map(({ number, pieces }) => {
        const line = file.lines[number - 1];
        return line && <Row key={number} number={number} line={line} pieces={pieces} show={setHover} />;
      }),
    [lines, file],
  );
  return (
    <div className="code heat" ref={root}>
      {rows}
      {hover && <Alternatives {...hover} />}
    </div>
  );
}

function Row(props: { number: number; line: LineConfidence; pieces: Piece[]; show(hover?: Hover): void }): ReactNode {
  const { number, line, pieces, show } = props;
  const { confidence, text } = line;
  const parts: ReactNode[] = [];
  let at = 0;
  for (const token of line.tokens.filter(({ probability }) => heatOf(probability) !== 'heat-0')) {
    // The space before a word belongs to its token, but is no part of the doubt.
    const start = Math.max(at, token.start + text.slice(token.start, token.end).search(/\S|$/));
    if (start >= token.end) continue;
    const enter = ({ currentTarget }: SyntheticEvent): void =>
      show({ token, text: text.slice(start, token.end), box: currentTarget.getBoundingClientRect() });
    const leave = (): void => show();
    const weakest = !token.harmless && token.probability === confidence;
    parts.push(
      <Pieces key={`before ${start}`} of={slice(pieces, at, start)} />,
      <mark
        key={start}
        className={token.harmless ? 'harmless' : heatOf(token.probability)}
        data-weakest={weakest || undefined}
        tabIndex={weakest ? 0 : undefined}
        {...{ onMouseEnter: enter, onFocus: enter, onMouseLeave: leave, onBlur: leave }}
      >
        <Pieces of={slice(pieces, start, token.end)} />
      </mark>,
    );
    at = token.end;
  }
  const heat = heatOf(confidence ?? 1);
  return (
    <div className="row">
      <span className="number">{number}</span>
      <i className={heat} />
      <code>
        {parts}
        <Pieces of={slice(pieces, at, text.length)} />
      </code>
      <small>{confidence === null ? text.trim() && 'unmeasured' : heat !== 'heat-0' && percent(confidence)}</small>
    </div>
  );
}

function Alternatives({ token, text, box }: Hover): ReactNode {
  const choices = [{ text, probability: token.probability, chosen: true }, ...token.alternatives].sort(
    (a, b) => b.probability - a.probability,
  );
  const left = Math.max(8, Math.min(box.left - 14, innerWidth - 290));
  const place = box.bottom + 190 < innerHeight ? { top: box.bottom + 8 } : { bottom: innerHeight - box.top + 8 };
  return (
    <div className="alternatives" role="tooltip" style={{ left, ...place }}>
      <h4 className="eyebrow">What the model weighed</h4>
      {[...choices.entries()].map(([rank, choice]) => (
        <p key={rank} className={'chosen' in choice ? 'chosen' : undefined}>
          <code className="line">{tokenText(choice.text)}</code>
          <span className="meter">
            <i style={{ width: `${choice.probability * 100}%` }} />
          </span>
          {percent(choice.probability)}
        </p>
      ))}
      {token.harmless && <small>Spacing, wording or a free choice of name: it does not count against the line.</small>}
    </div>
  );
}
