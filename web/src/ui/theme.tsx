import { Moon, Sun } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useState } from 'react';
import { shared } from '../api.js';

/** Follows the system until it is pressed. A shared page may be shown where there is no storage. */
export function ThemeButton(): ReactNode {
  const [chosen, setChosen] = useState(() => (shared ? null : localStorage.getItem('theme')));
  const dark = chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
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
