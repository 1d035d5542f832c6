import { SurefootError } from '../../core/error.js';
import type { Progress } from '../../core/model.js';

/** What every served provider is opened with. */
export interface ServedOptions {
  name: string;
  baseUrl?: string;
  /** The user's own figure for the window. */
  window?: number;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface Endpoint {
  /** How messages name the server, such as `Ollama at 127.0.0.1:11434`. */
  label: string;
  url: URL;
  headers: Record<string, string>;
  keyVariable: string;
  key: string | undefined;
  /** What to do when nothing answers. */
  downHint?: string;
}

export function parseBaseUrl(text: string): URL {
  const url = URL.parse(text.trim());
  // The text is not repeated, since it may hold a password.
  if (url === null || !['http:', 'https:'].includes(url.protocol)) {
    throw new SurefootError('usage', 'The base URL is not an http:// or https:// address.', {
      hint: 'Write it in full, such as http://127.0.0.1:8000/v1.',
    });
  }
  if (url.username !== '' || url.password !== '') {
    throw new SurefootError(
      'usage',
      'The base URL holds a user name or password, which would be stored with the run.',
      {
        hint: "Take it out, and put the key in the provider's variable.",
      },
    );
  }
  return url;
}

export function withPath(url: URL, change: (path: string) => string): URL {
  const changed = new URL(url);
  changed.pathname = change(url.pathname.replace(/\/$/, ''));
  return changed;
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1?\]|0\.0\.0\.0)$/.test(url.hostname);
}

export function readKey(env: NodeJS.ProcessEnv, variable: string, required: boolean): string | undefined {
  const key = env[variable]?.trim() || undefined;
  if (key === undefined && required) {
    throw new SurefootError('usage', `${variable} is not set, and this model needs a key.`);
  }
  if (key !== undefined && /[^\x20-\x7e]/.test(key)) {
    throw new SurefootError('usage', `${variable} holds a line break or another character that no key has.`);
  }
  return key;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key === undefined ? {} : { authorization: `Bearer ${key}` };
}
