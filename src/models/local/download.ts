import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SurefootError } from '../../core/error.js';
import type { Progress } from '../../core/model.js';
import { fetchFromHub, fileUrl, type HubFile } from './hub.js';

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Puts a file of the hub under `dir`. It gets its real name only when whole and checked. The caller holds the lock. */
export async function download(repo: string, file: HubFile, dir: string, options: FetchOptions): Promise<void> {
  const target = join(dir, file.path);
  if (existsSync(target)) return;
  const part = `${target}.part`;
  await mkdir(dirname(target), { recursive: true });
  // Without a hash, nothing would show that an earlier piece belongs to this version of the file.
  if (!file.sha256) await rm(part, { force: true });
  let furthest = sizeOf(part);
  while (furthest < file.size) {
    const cause = await receive(repo, file, part, options);
    if (sizeOf(part) <= furthest) {
      throw new SurefootError('setup', `The download of ${file.path} from ${repo} broke off.`, {
        hint: 'Run the command again: it continues where it stopped.',
        cause,
      });
    }
    furthest = sizeOf(part);
  }
  if (furthest !== file.size || (file.sha256 && file.sha256 !== (await sha256Of(part, file, options)))) {
    await rm(part);
    throw new SurefootError('setup', `${file.path} from ${repo} does not match the hub's size and SHA-256.`, {
      hint: 'The damaged copy was removed. Run the command again.',
    });
  }
  await rename(part, target);
}

/** Appends what one connection gives, and returns the reason if it was dropped. */
async function receive(repo: string, file: HubFile, part: string, options: FetchOptions): Promise<unknown> {
  const report = progressOf(`Downloading ${basename(file.path)}`, file.size, options);
  const had = sizeOf(part);
  const response = await fetchFromHub(repo, fileUrl(repo, file.path), {
    headers: had > 0 ? { range: `bytes=${had}-` } : {},
    signal: options.signal,
  });
  let done = response.status === 206 ? had : 0;
  const output = await open(part, done > 0 ? 'a' : 'w');
  try {
    for await (const chunk of response.body ?? []) {
      await output.appendFile(chunk);
      done += chunk.length;
      if (done > file.size) break;
      report(done);
    }
    await output.sync();
    return undefined;
  } catch (error) {
    options.signal?.throwIfAborted();
    // `fetch` reports network faults as TypeError; a full disk is not one.
    if (error instanceof TypeError) return error;
    throw error;
  } finally {
    await output.close();
  }
}

async function sha256Of(path: string, file: HubFile, options: FetchOptions): Promise<string> {
  const report = progressOf(`Checking ${basename(file.path)}`, file.size, options);
  const hash = createHash('sha256');
  let done = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 22 })) {
    options.signal?.throwIfAborted();
    hash.update(chunk);
    done += chunk.length;
    report(done);
  }
  return hash.digest('hex');
}

export interface FetchOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Reports a count of bytes about a thousand times at most, and always its end. */
export function progressOf(label: string, total: number, { onProgress }: FetchOptions): (done: number) => void {
  let lastStep = -1;
  return (done) => {
    const step = Math.floor((done / total) * 1000);
    if (step !== lastStep) onProgress?.({ type: 'progress', label, done, total });
    lastStep = step;
  };
}

const staleMs = 20_000;

/** Runs `work` while no other process works in `dir`. A killed process's lock goes stale by itself. */
export async function withLock<T>(
  dir: string,
  options: FetchOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { lock } = await import('proper-lockfile');
  await mkdir(dir, { recursive: true });
  const lost = new AbortController();
  const onCompromised = (cause: Error): void =>
    lost.abort(new SurefootError('setup', `Another process took over ${dir}.`, { hint: 'Run it again.', cause }));
  for (let attempt = 0; ; attempt++) {
    options.signal?.throwIfAborted();
    const release = await lock(dir, { stale: staleMs, onCompromised }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (release) {
      try {
        return await work(options.signal ? AbortSignal.any([options.signal, lost.signal]) : lost.signal);
      } finally {
        if (!lost.signal.aborted) await release();
      }
    }
    if (attempt === 0) options.onProgress?.({ type: 'notice', message: `Waiting for another process to fill ${dir}.` });
    await sleep(200);
  }
}
