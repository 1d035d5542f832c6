import { useEffect, useRef, useState } from 'react';
import { type Failure, post } from '../api.js';
import { announce } from './toast.js';

export interface Action {
  busy: boolean;
  error: Failure | null;
  act(work: () => Promise<unknown>): void;
}

/** What a button needs to know of the request that it made. If the button has gone meanwhile, a failure is announced. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Failure | null>(null);
  const shown = useRef(true);
  useEffect(() => {
    shown.current = true;
    return () => {
      shown.current = false;
    };
  }, []);
  const act: Action['act'] = (work) => {
    if (busy) return;
    setBusy(true);
    setError(null);
    work()
      .catch((failure: Failure) => (shown.current ? setError(failure) : announce(failure)))
      .finally(() => setBusy(false));
  };
  return { busy, error, act };
}

/** A form's fields that are not empty. A key among them is handed to the studio, and left out. */
export async function filledIn(form: HTMLFormElement): Promise<Record<string, string>> {
  const fields: Record<string, string> = {};
  for (const [name, value] of [...new FormData(form)]) {
    if (typeof value !== 'string' || value.trim() === '') continue;
    if (name.startsWith('key:')) await post('/keys', { variable: name.slice('key:'.length), value });
    else fields[name] = value;
  }
  return fields;
}

/** A ticked box comes from a form as "on". */
export function settingsOf({ install, interactive, ...typed }: Record<string, string>): object {
  return { ...typed, ...(install && { install: true }), ...(interactive && { interactive: true }) };
}
