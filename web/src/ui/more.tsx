import { type ReactNode, useState } from 'react';
import { number } from '../format.js';

/** The first items of a list that may hold thousands, and a button for more. */
export function Some<T>({
  of,
  step = 60,
  children,
}: {
  of: T[];
  step?: number;
  children(item: T): ReactNode;
}): ReactNode {
  const [count, setCount] = useState(step);
  return (
    <>
      {of.slice(0, count).map((item) => children(item))}
      {of.length > count && (
        <button type="button" className="more" onClick={() => setCount(count * 3)}>
          Show more ({number(of.length - count)} left)
        </button>
      )}
    </>
  );
}

/** Draws its content only once it is open. */
export function Fold(props: { title: ReactNode; open?: boolean; className?: string; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details className={props.className} open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {open && props.children}
    </details>
  );
}
