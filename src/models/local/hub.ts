import { messageOf, SurefootError } from '../../core/error.js';

export interface HubFile {
  path: string;
  size: number;
  /** The hub gives one for large files only. */
  sha256: string | undefined;
}

/** The cause of an error that the hub answered with a status. */
class Answer extends Error {
  constructor(readonly status: number) {
    super(`HTTP ${status}`);
  }
}

const endpoint = (): string => (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

export function isRefusal(error: unknown): boolean {
  return error instanceof Error && error.cause instanceof Answer && [403, 404].includes(error.cause.status);
}

export function fileUrl(repo: string, path: string): string {
  return `${endpoint()}/${repo}/resolve/main/${path.split('/').map(encodeURIComponent).join('/')}`;
}

/** A successful response, or an error that names the repository. `fetch` drops the token on a redirect to another origin. */
export async function fetchFromHub(repo: string, url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  const token = process.env.HF_TOKEN?.trim();
  if (token) headers.set('authorization', `Bearer ${token}`);
  const response = await fetch(url, { ...init, headers }).catch((error: Error) => {
    init.signal?.throwIfAborted();
    throw new SurefootError('setup', `Could not reach the model hub for ${repo}: ${messageOf(error.cause ?? error)}.`, {
      hint: 'Check the network and HF_ENDPOINT, or pass --model local:<path to a .gguf file>.',
      cause: error,
    });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const refused = [401, 403, 404].includes(response.status);
  throw new SurefootError('setup', `The model hub answered ${response.status} for ${repo}.`, {
    hint: refused ? 'Check the name. A private or gated model needs a valid HF_TOKEN.' : 'Try again later.',
    cause: new Answer(response.status),
  });
}

export async function listHubFiles(repo: string, signal: AbortSignal | undefined): Promise<HubFile[]> {
  const { listFiles } = await import('@huggingface/hub');
  const entries = listFiles({
    repo,
    recursive: true,
    hubUrl: endpoint(),
    fetch: (url, init) => fetchFromHub(repo, String(url), { ...init, signal }),
  });
  const files: HubFile[] = [];
  for await (const { type, path, size, lfs } of entries) {
    // These paths become paths on disk.
    if (type === 'file' && !path.split(/[/\\]/).includes('..')) files.push({ path, size, sha256: lfs?.oid });
  }
  return files;
}
