import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { SurefootError } from '../../core/error.js';
import { type FetchOptions, progressOf } from './fetching.js';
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
