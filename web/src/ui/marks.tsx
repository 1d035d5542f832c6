import {
  Check,
  CircleDashed,
  Contrast,
  Hand,
  LoaderCircle,
  type LucideIcon,
  MessageCircle,
  Minus,
  Pause,
  Timer,
  Undo2,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { sentence } from '../format.js';

/** Each state has a shape as well as a colour. */
const looks = {
  passed: [Check, 'good'],
  pass: [Check, 'good'],
  done: [Check, 'good'],
  kept: [Check, 'good'],
  confirmed: [Check, 'good'],
  failed: [X, 'bad'],
  fail: [X, 'bad'],
  missing: [X, 'bad'],
  rejected: [X, 'quiet'],
  unproven: [CircleDashed, 'doubt'],
  untested: [CircleDashed, 'doubt'],
  'timed-out': [Timer, 'doubt'],
  partly: [Contrast, 'doubt'],
  running: [LoaderCircle, 'live'],
  waiting: [Hand, 'live'],
  stopped: [Pause, 'quiet'],
  skipped: [Minus, 'quiet'],
  'not-run': [Minus, 'quiet'],
  unassessed: [Minus, 'quiet'],
  unchecked: [Minus, 'quiet'],
  undone: [Undo2, 'quiet'],
  unfinished: [Pause, 'quiet'],
  answered: [MessageCircle, 'live'],
  ahead: [CircleDashed, 'quiet'],
} satisfies Record<string, [LucideIcon, string]>;
export type Marked = keyof typeof looks;

export function Mark({ of }: { of: Marked }): ReactNode {
  const [Icon, tone] = looks[of];
  return (
    <span className={`mark ${tone}`} data-state={of} role="img" aria-label={of} title={of}>
      <Icon />
    </span>
  );
}

export function Pill({ state }: { state: Marked }): ReactNode {
  const [Icon, tone] = looks[state];
  return (
    <span className={`pill ${tone}`} data-state={state}>
      <Icon />
      {sentence(state)}
    </span>
  );
}

export function Stat({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="stat">
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
