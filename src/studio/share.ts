import { basename, dirname } from 'node:path';
import type { Hash } from '../core/hash.js';
import type { Snapshot } from '../core/snapshot.js';
import type { Store } from '../store/store.js';
import { filesOf } from '../workspace/workspace.js';
import { page } from './page.js';
import { readConfidence, readOriginals, readRun } from './read.js';
import type { RunDetail, ShownEvent } from './shapes.js';

/** One run as a page that needs no server. */
export async function sharedPage(store: Store, id: string): Promise<string> {
  const summary = await store.summary(id);
  const { run } = summary;
  const detail = await readRun(store, summary);
  const blobs: Record<Hash, string> = {};
  for (const hash of new Set(detail.events.flatMap(blobsOf))) {
    blobs[hash] = Buffer.from(await store.blobs.get(hash)).toString('base64');
  }
  const answers = {
    [`/runs/${run}`]: withoutFolders(detail),
    [`/runs/${run}/confidence`]: await readConfidence(store, summary),
    [`/runs/${run}/originals`]: await readOriginals(store, summary),
  };
  return page({ run, answers, blobs });
}

/** What the page can show. The run's settings are not among it. */
function blobsOf(event: ShownEvent): Hash[] {
  const hashes = (snapshot: Snapshot): Hash[] => filesOf(snapshot).map(([, { hash }]) => hash);
  switch (event.type) {
    case 'ask':
      return [event.messages];
    case 'revision':
      return [...hashes(event.parent), ...hashes(event.snapshot)];
    case 'check':
      return event.result.results.flatMap(({ screenshot }) => screenshot ?? []);
    case 'run.finished':
      return hashes(event.report.snapshot);
    default:
      return [];
  }
}

/** A reader has no use for the folders of the sender's machine, so those that the run names keep their last part only. */
function withoutFolders(detail: RunDetail): RunDetail {
  const folders = detail.events.flatMap((event) => [
    'out' in event ? event.out : '',
    'dir' in event ? (event.dir ?? '') : '',
    'task' in event ? (event.task.repo?.dir ?? '') : '',
  ]);
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const longestFirst = [...new Set(folders)]
    .filter((dir) => dirname(dir).length > 1)
    .sort((a, b) => b.length - a.length);
  return JSON.parse(
    longestFirst.reduce(
      (json, dir) => json.replaceAll(inJson(dir), () => inJson(basename(dir))),
      JSON.stringify(detail),
    ),
  );
}
