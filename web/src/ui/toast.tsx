import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Alert, type Cause } from './states.js';

let show: (cause: Cause) => void = () => {};

export const announce = (cause: Cause): void => show(cause);

/** A failure whose form is no longer on the page. It stays until it is closed. */
export function Toast(): ReactNode {
  const [cause, setCause] = useState<Cause>();
  useEffect(() => {
    show = setCause;
  }, []);
  if (!cause) return null;
  return (
    <div className="toast">
      <Alert error={cause} />
      <button type="button" className="icon" aria-label="Dismiss" onClick={() => setCause(undefined)}>
        <X />
      </button>
    </div>
  );
}
