import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf, SurefootError } from '../../core/error.js';
import { checkOwnFile, writeOwnFile } from '../../core/paths.js';
import type { Report } from '../../core/result.js';
import { projectFolder } from '../../run/start/change.js';
import type { ReviewOptions } from '../../run/start/review.js';
import { anchor } from './anchors.js';
import { type Caller, requireToken } from './client.js';
import { locate } from './place.js';
import { type Posted, postReview } from './post-review.js';
import { readPull, uploadSarif } from './pull.js';
import { toSarif } from './sarif.js';

export interface ReviewRoute {
  /** The pull request to review: its number, `OWNER/REPO#NUMBER` or its address. */
  pr?: string;
  post?: boolean;
  /** The file to write. */
  sarif?: string;
  uploadSarif?: boolean;
}

export interface Sent {
  sarif?: string;
  githubReview?: Posted;
  codeScanning?: boolean;
}

interface Routed {
  input: Pick<ReviewOptions, 'repo' | 'range' | 'description'>;
  /** Null stands for a change with nothing in it. */
  send(review: Report['review'] | null): Promise<Sent>;
}

const sarifFile = { flag: '--sarif', mark: /^\{.{0,500}"driver": \{\s+"name": "Surefoot"/s };

/** Settles what is reviewed and where the findings go. Whatever can be refused is refused here, before any call. */
export async function routeReview(given: ReviewRoute & Routed['input'], caller: Caller): Promise<Routed> {
  const writes = (given.post && '--post') || (given.uploadSarif && '--upload-sarif');
  if (given.pr === undefined && writes) throw new SurefootError('usage', `${writes} needs --pr.`);
  if (given.pr !== undefined && given.range !== undefined)
    throw new SurefootError('usage', 'Give a range or --pr, not both.');
  const file = given.sarif === undefined ? undefined : await writable(resolve(caller.cwd, given.sarif));
  const place = given.pr === undefined ? undefined : await locate(given.pr, given.repo, caller);
  if (place && writes) requireToken(place.github, writes);
  const pull = place && (await readPull(place));
  const range = pull?.range ?? given.range;

  async function send(review: Report['review'] | null): Promise<Sent> {
    if (!file && !writes) return {};
    const findings = await anchor(review?.findings ?? [], await projectFolder(given.repo, caller.cwd), range);
    const log = toSarif(findings, review?.unread);
    if (file) await writeOwnFile(file, `${JSON.stringify(log, null, 2)}\n`, sarifFile);
    const githubReview = pull && given.post && review ? await postReview(pull, findings, review.unread) : undefined;
    if (pull && given.uploadSarif) await uploadSarif(pull, log);
    return { sarif: file, githubReview, codeScanning: given.uploadSarif };
  }
  return { input: { repo: given.repo, range, description: pull?.description }, send };
}

async function writable(file: string): Promise<string> {
  await checkOwnFile(file, sarifFile);
  try {
    await mkdir(dirname(file), { recursive: true });
    return file;
  } catch (cause) {
    throw new SurefootError('usage', `${file} cannot be written: ${messageOf(cause)}.`, {
      hint: 'Give --sarif a file.',
    });
  }
}
