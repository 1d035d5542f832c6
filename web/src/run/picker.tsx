import type { ReactNode } from 'react';
import { Mark, type Marked } from '../ui/marks.js';

interface Props {
  label: string;
  options: { seq: number; label: string; mark: Marked }[];
  chosen?: number;
  choose(seq?: number): void;
  /** The name of the choice that is none of the options. */
  whole?: string;
}

const mostButtons = 12;

/** Chooses one of a run's revisions or rounds of checks. Of many, it offers the nearest, and any other by number. */
export function Picker({ label, options, chosen, choose, whole }: Props): ReactNode {
  const place = options.findIndex(({ seq }) => seq === chosen);
  const from = Math.max(0, Math.min(place - mostButtons / 2, options.length - mostButtons));
  return (
    <div className="chips picker">
      {whole && (
        <button type="button" aria-pressed={chosen === undefined} onClick={() => choose()}>
          {whole}
        </button>
      )}
      {options.length > 0 && <span className="eyebrow">{label}</span>}
      {options.slice(from, from + mostButtons).map((option) => (
        <button key={option.seq} type="button" aria-pressed={option.seq === chosen} onClick={() => choose(option.seq)}>
          {option.label} <Mark of={option.mark} />
        </button>
      ))}
      {options.length > mostButtons && (
        <input
          type="number"
          aria-label={`${label} number`}
          placeholder={`1–${options.length}`}
          min={1}
          max={options.length}
          onChange={(event) => choose(options[event.target.valueAsNumber - 1]?.seq)}
        />
      )}
    </div>
  );
}
