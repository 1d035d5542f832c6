import { X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';

/** The browser's own modal, which holds the focus and closes on Escape. */
export function Dialog({ title, close, children }: { title: string; close(): void; children: ReactNode }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('textarea')?.focus();
  }, []);
  // The close event comes a frame later, and a failure in between would be shown in a dialog that is gone.
  const dismiss = (): void => {
    dialog.current?.close();
    close();
  };
  return (
    <dialog ref={dialog} onClose={close} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <button type="button" className="icon" aria-label="Close" onClick={dismiss}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}
