import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Log } from 'sarif';
import { SurefootError } from '../../core/error.js';
import type { Place } from './place.js';
import { fetchCommits } from './transfer.js';

export interface Pull {
  place: Place;
  head: string;
  range: string;
  description: string;
}

const polls = 60;

/** Fetches a pull request's commits, from a fork too. Nothing is checked out. */
export async function readPull(place: Place): Promise<Pull> {
  const { github, home, number } = place;
  const { data } = await github.api.pulls.get({ owner: home.owner, repo: home.repo, pull_number: number });
  const [base, head] = [data.base.sha, data.head.sha];
  await fetchCommits(place, home, [base, head], true);
  return { place, head, range: `${base}..${head}`, description: github.redact(`${data.title}\n\n${data.body ?? ''}`) };
}

/** Sends the log to code scanning, where it replaces an earlier one for the commit, and waits until it is accepted. */
export async function uploadSarif({ place, head }: Pull, log: Log): Promise<void> {
  const { api, redact } = place.github;
  const { owner, repo } = place.home;
  const sarif = gzipSync(redact(JSON.stringify(log))).toString('base64');
  const ref = `refs/pull/${place.number}/head`;
  const { data } = await api.codeScanning.uploadSarif({ owner, repo, commit_sha: head, ref, sarif });
  for (let poll = 0; poll < polls; poll++) {
    await sleep(Math.min(100 * 2 ** poll, 5000));
    // An upload is unknown for a moment after it was taken.
    const state = await api.codeScanning.getSarif({ owner, repo, sarif_id: data.id ?? '' }).then(
      (answer) => answer.data,
      (error: Error) => (error.cause === 404 ? null : Promise.reject(error)),
    );
    if (state?.processing_status === 'complete') return;
    if (state?.processing_status === 'failed')
      throw new SurefootError('provider', `Code scanning refused the findings: ${state.errors?.join('; ')}`);
  }
  throw new SurefootError('transient', 'Code scanning has not yet said whether it accepts the findings.');
}
