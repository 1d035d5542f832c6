import { Moon, Sun } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useState, useSyncExternalStore } from 'react';
import { shared } from '../api.js';

const system = matchMedia('(prefers-color-scheme: dark)');

function watchSystem(changed: () => void): () => void {
  system.addEventListener('change', changed);
  return () => system.removeEventListener('change', changed);
}

/** Follows the system until it is pressed. A shared page may be shown where there is no storage. */
export function ThemeButton(): ReactNode {
  const [chosen, setChosen] = useState(() => (shared ? null : localStorage.getItem('theme')));
  const systemDark = useSyncExternalStore(watchSystem, () => system.matches);
  const dark = chosen ? chosen === 'dark' : systemDark;
  const other = dark ? 'light' : 'dark';
  useLayoutEffect(() => {
    if (!chosen) return;
    document.documentElement.style.colorScheme = chosen;
    if (!shared) localStorage.setItem('theme', chosen);
  }, [chosen]);
  return (
    <button type="button" className="icon" aria-label={`Use the ${other} theme`} onClick={() => setChosen(other)}>
      {dark ? <Sun /> : <Moon />}
    </button>
  );
}
