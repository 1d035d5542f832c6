import useSWR, { type SWRResponse } from 'swr';
import type { Problem, Shared } from '../../src/apps/studio/shapes.js';

/** Set in a page that `show --html` wrote, which answers from what it holds. */
export const shared: Shared | null = JSON.parse(document.getElementById('shared')?.textContent ?? 'null');

/** `status` is 0 where the server could not be reached. */
export interface Failure extends Error {
  status: number;
  hint?: string;
  /** A key is missing or was refused: the variable that holds it. */
  keyVariable?: string;
}

const failure = (status: number, message: string, hint?: string, keyVariable?: string): Failure =>
  Object.assign(new Error(message), { status, hint, keyVariable });

/** Moves the token from the address to this origin's storage, so that it is in no screenshot or copied link. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '#/');
  return true;
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, Authorization: `Bearer ${localStorage.getItem('token')}` };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw failure(
      0,
      'The studio does not answer.',
      'Start it again with `surefoot studio`. What you typed is kept in this tab.',
    );
  });
  if (response.ok) return response;
  const { error }: Problem = await response.json();
  const hint = response.status === 401 ? 'Open the address that `surefoot studio` printed.' : error.hint;
  throw failure(response.status, error.message, hint, error.keyVariable);
}

const askedEarly = new Map<string, Promise<unknown>>();

/** Starts a request, whose answer or failure goes to the next `get` of that path. */
export function askEarly(path: string): void {
  const answer = get(path);
  answer.catch(() => undefined);
  askedEarly.set(path, answer);
}

export async function get<T>(path: string): Promise<T> {
  if (shared) return shared.answers[path] as T;
  const early = askedEarly.get(path) as Promise<T> | undefined;
  askedEarly.delete(path);
  return early ?? (await request(path)).json();
}

export const pageSize = 50;

export function runsPath({ q, state, offset }: { q: string; state: string; offset: number }): string {
  return `/runs?${new URLSearchParams({ q, by: 'project', limit: `${pageSize}`, offset: `${offset}`, ...(state && { state }) })}`;
}

export async function post<Answer = { run: string }>(path: string, body: object = {}): Promise<Answer> {
  const headers = { 'Content-Type': 'application/json' };
  return (await request(path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

export async function blob(hash: string): Promise<Uint8Array<ArrayBuffer>> {
  if (shared) return Uint8Array.from(atob(shared.blobs[hash] ?? ''), (char) => char.charCodeAt(0));
  return new Uint8Array(await (await request(`/blobs/${hash}`)).arrayBuffer());
}

export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function useAnswer<T>(path: string | null, refreshInterval = 0): SWRResponse<T, Failure> {
  return useSWR<T, Failure>(path, get, { refreshInterval, dedupingInterval: 200, keepPreviousData: true });
}

/** The text of each blob: empty for a missing hash, null for a binary file. */
export function useTexts(...hashes: (string | undefined)[]): SWRResponse<(string | null)[], Failure> {
  const read = async (hash?: string): Promise<string | null> => {
    const text = hash ? new TextDecoder().decode(await blob(hash)) : '';
    return text.includes('\0') ? null : text;
  };
  return useSWR(['texts', ...hashes], () => Promise.all(hashes.map(read)), { revalidateIfStale: false });
}
