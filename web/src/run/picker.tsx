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

const mostButtons = 16;

/** Chooses one of a run's revisions or rounds of checks. */
export function Picker({ label, options, chosen, choose, whole }: Props): ReactNode {
  return (
    <div className="chips picker">
      {whole && (
        <button type="button" aria-pressed={chosen === undefined} onClick={() => choose()}>
          {whole}
        </button>
      )}
      {options.length > 0 && <span className="eyebrow">{label}</span>}
      {options.length > mostButtons ? (
        <select aria-label={label} value={chosen ?? ''} onChange={(event) => choose(Number(event.target.value))}>
          <option value="" hidden />
          {options.map((option) => (
            <option key={option.seq} value={option.seq}>
              {`${option.label}: ${option.mark}`}
            </option>
          ))}
        </select>
      ) : (
        options.map((option) => (
          <button
            key={option.seq}
            type="button"
            aria-pressed={option.seq === chosen}
            onClick={() => choose(option.seq)}
          >
            {option.label} <Mark of={option.mark} />
          </button>
        ))
      )}
    </div>
  );
}
