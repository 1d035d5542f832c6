import { Keyboard } from 'lucide-react';
import { type KeyboardEvent as ReactKeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { Dialog } from './dialog.js';

const shortcuts = {
  n: 'Start something new',
  r: 'Go to the projects',
  '/': 'Search them',
  'j k': 'Next and previous project, or event',
  p: 'Play or pause the replay',
  '1 2 3 4 5 6': 'Proof, changes, work, checks, confidence, gate',
  '?': 'These shortcuts',
};

/** Single keys, which do nothing while somebody types or a dialog is open. */
export function useKeys(actions: Record<string, () => void>): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const busy = (event.target as Element).closest?.('input:not([type=range]), textarea, select, dialog');
      const action = actions[event.key];
      if (!action || busy || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  });
}

export function submitOnCtrlEnter(event: ReactKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

export function Shortcuts(): ReactNode {
  const [open, setOpen] = useState(false);
  useKeys({ '?': () => setOpen(true) });
  return (
    <>
      <button type="button" className="icon" aria-label="Keyboard shortcuts" onClick={() => setOpen(true)}>
        <Keyboard />
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" close={() => setOpen(false)}>
          <dl className="shortcuts">
            {Object.entries(shortcuts).map(([keys, action]) => (
              <div key={keys}>
                <dt>{action}</dt>
                <dd>
                  {keys.split(' ').map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
