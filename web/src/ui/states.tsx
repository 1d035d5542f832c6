import { type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { inPageWords } from '../wording.js';
import { Inline } from './inline.js';

export type Cause = { message: string; hint?: string };

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** In place of a view. */
export function Trouble({ error }: { error: Cause }): ReactNode {
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title={inPageWords(error.message)}>
        <p>
          <Inline text={inPageWords(error.hint ?? '')} />
        </p>
      </Empty>
    </div>
  );
}

/** Beside the control that failed. */
export function Alert({ error }: { error?: Cause | null }): ReactNode {
  if (!error) return null;
  return (
    <p className="alert" role="alert">
      <TriangleAlert />
      <span>
        <strong>
          <Inline text={inPageWords(error.message)} />
        </strong>{' '}
        <Inline text={inPageWords(error.hint ?? '')} />
      </span>
    </p>
  );
}

/** Stands for an answer that has failed, or has not come yet. */
export function Pending({ error }: { error?: Cause }): ReactNode {
  if (error) return <Trouble error={error} />;
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}
