import { useState } from 'react';
import type { Failure } from '../api.js';

export interface Action {
  busy: boolean;
  error: Failure | null;
  act(work: () => Promise<unknown>): void;
}

/** What a button needs to know of the request that it made. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Failure | null>(null);
  const act: Action['act'] = (work) => {
    if (busy) return;
    setBusy(true);
    setError(null);
    work()
      .catch(setError)
      .finally(() => setBusy(false));
  };
  return { busy, error, act };
}

/** A form's text fields that are not empty. */
export function filledIn(form: HTMLFormElement): Record<string, string> {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value.trim() !== ''));
}
