import { isUtf8 } from 'node:buffer';
import { basename, dirname } from 'node:path';
import type { Hash } from '../../core/hash.js';
import type { Stop } from '../../core/result.js';
import type { Snapshot } from '../../core/snapshot.js';
import { getJson } from '../../journal/json.js';
import type { Store } from '../../journal/store.js';
import { maskSecrets } from '../../project/secrets.js';
import { filesOf } from '../../project/workspace.js';
import type { Definition } from '../../run/job.js';
import { conversationFrom, told } from './conversation.js';
import { page } from './page.js';
import { readConfidence, readOriginals, readRun } from './read.js';
import type { RunDetail, ShownEvent } from './shapes.js';

/** One run as a page that needs no server. The run's settings are not in it. */
export async function sharedPage(store: Store, id: string): Promise<string> {
  const summary = await store.summary(id);
  const { run } = summary;
  const detail = await readRun(store, summary);
  // The user's own files may hold credentials. They are masked as they were for the model.
  const ownProject = detail.events.some((event) => event.type === 'run.started' && event.task.repo);
  const files = new Set(detail.events.flatMap(filesIn));
  const blobs: Record<Hash, string> = {};
  for (const hash of new Set([...files, ...detail.events.flatMap(promptsAndScreenshotsIn)])) {
    const bytes = Buffer.from(await store.blobs.get(hash));
    const masked = ownProject && files.has(hash) && isUtf8(bytes);
    blobs[hash] = (masked ? Buffer.from(maskSecrets(bytes.toString())) : bytes).toString('base64');
  }
  const originals = Object.entries(await readOriginals(store, summary));
  const shown = withoutFolders(await withoutServers(detail, store));
  // Nothing goes on in a saved page.
  if (shown.summary.status === 'running') shown.summary.status = 'stopped';
  const answers = {
    [`/runs/${run}/conversation`]: conversationFrom([told(shown.summary, shown.events)]),
    [`/runs/${run}`]: shown,
    [`/runs/${run}/confidence`]: await readConfidence(store, summary),
    [`/runs/${run}/originals`]: Object.fromEntries(originals.map(([path, text]) => [path, maskSecrets(text)])),
  };
  return page({ run, answers, blobs });
}

function filesIn(event: ShownEvent): Hash[] {
  const hashes = (snapshot: Snapshot): Hash[] => filesOf(snapshot).map(([, { hash }]) => hash);
  if (event.type === 'revision') return [...hashes(event.parent), ...hashes(event.snapshot)];
  return event.type === 'run.finished' ? hashes(event.report.snapshot) : [];
}

function promptsAndScreenshotsIn(event: ShownEvent): Hash[] {
  if (event.type === 'ask') return [event.messages];
  if (event.type === 'tool') return event.result.images.map(({ hash }) => hash);
  const checks =
    event.type === 'check' ? event.result.results : event.type === 'run.finished' ? event.report.checks : [];
  return checks.flatMap(({ screenshot }) => screenshot ?? []);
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

const address = /\bhttps?:\/\/[^\s"'<>)]*[^\s"'<>).,:;]/g;
const numericHost = /\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|\[?[\da-f]*(?::[\da-f]*){3,}(?:\]:\d+)?/gi;

/** A failed call is told with its server's address, in the network's words too. A program's own output is left alone. */
async function withoutServers(detail: RunDetail, store: Store): Promise<RunDetail> {
  const definitions = detail.events.flatMap((event) => ('definition' in event ? event.definition : []));
  const settings = await Promise.all(
    definitions.map(async (hash) => (await getJson<Definition>(store.blobs, hash)).settings),
  );
  const scrub = (text: string): string => {
    const urls = `${JSON.stringify(settings)} ${text}`.match(address) ?? [];
    const hosts = urls.flatMap((url) => URL.parse(url) ?? []).flatMap(({ host, hostname }) => [host, hostname]);
    const hidden = text.replace(address, '<server>');
    return hosts.reduce((rest, host) => rest.replaceAll(host, '<server>'), hidden).replace(numericHost, '<server>');
  };
  const stopped = (stop: Stop): Stop =>
    stop.kind === 'paused' ? stop : { ...stop, message: scrub(stop.message), hint: stop.hint && scrub(stop.hint) };
  const events = detail.events.map((event): ShownEvent => {
    if (event.type === 'run.stopped') return { ...event, stop: stopped(event.stop) };
    if (event.type === 'step.finished') return { ...event, detail: scrub(event.detail) };
    return 'message' in event ? { ...event, message: scrub(event.message) } : event;
  });
  const { summary } = detail;
  return { ...detail, events, summary: { ...summary, stop: summary.stop && stopped(summary.stop) } };
}
