import type { Recorded } from '../core/events.js';
import type { Blobs, Origin, Snapshot } from '../core/snapshot.js';
import { getReply } from '../journal/replies.js';
import { openWorkspace } from '../project/workspace.js';
import {
  type ConfidenceMap,
  carryLines,
  confidenceMap,
  type LineConfidence,
  measureLines,
  type Source,
} from './lines.js';

type Revision = Extract<Recorded, { type: 'revision' }>;

/** How sure the model was of each line of a snapshot of the run: by default what was delivered, else the latest. */
export function confidenceOf(events: Recorded[], blobs: Blobs, snapshot?: Snapshot): Promise<ConfidenceMap> {
  const delivered = events.findLast((event) => event.type === 'run.finished')?.report.snapshot;
  const latest = events.findLast((event) => event.type === 'revision')?.snapshot;
  return confidenceMapper(events, blobs)(snapshot ?? delivered ?? latest ?? {});
}

/** Maps any number of a run's snapshots, and measures each version of a file once. */
export function confidenceMapper(events: Recorded[], blobs: Blobs): (snapshot: Snapshot) => Promise<ConfidenceMap> {
  const repo = events.find((event) => event.type === 'run.started')?.task.repo;
  const workspace = openWorkspace(blobs, repo?.base);
  const revisions = events.filter((event) => event.type === 'revision');
  const known = new Map<string, LineConfidence[]>();

  const makerOf = (path: string, snapshot: Snapshot, before: number): Revision | undefined =>
    revisions.find(
      (one) => one.seq < before && one.paths.includes(path) && one.snapshot[path]?.hash === snapshot[path]?.hash,
    );

  async function textOf(path: string, snapshot: Snapshot): Promise<string> {
    const files = Object.hasOwn(snapshot, path)
      ? workspace.read({ [path]: snapshot[path] ?? null })
      : workspace.files({});
    return (await files).get(path) ?? '';
  }

  async function linesOf(path: string, snapshot: Snapshot, before: number): Promise<LineConfidence[]> {
    const text = await textOf(path, snapshot);
    const revision = snapshot[path] ? makerOf(path, snapshot, before) : undefined;
    if (!revision) return measureLines(path, text);
    const id = `${revision.seq}:${path}`;
    const lines =
      known.get(id) ??
      carryLines(await linesOf(path, revision.parent, revision.seq), await written(path, text, revision));
    known.set(id, lines);
    return lines;
  }

  /** One dialogue may write a file and then edit it or send it again. */
  async function written(path: string, text: string, { origins = [], seq }: Revision): Promise<LineConfidence[]> {
    const own = origins.filter((origin) => origin.path === path).reverse();
    let lines = measureLines(path, text);
    for (const [at, origin] of own.entries()) {
      const source = await sourceOf(origin, seq);
      // After a call, a command or another call may have changed the file.
      const version = origin.call && (await textOf(path, { [path]: origin.call.file }));
      if (version !== undefined) lines = carryLines(measureLines(path, version, source), lines);
      else lines = at === 0 ? measureLines(path, text, source) : carryLines(draftLines(path, source), lines);
    }
    return lines;
  }

  async function sourceOf({ reply, call, spans }: Origin, before: number): Promise<Source> {
    const ask = events.findLast((event) => event.type === 'ask' && event.key === reply && event.seq < before);
    const said = ask?.type === 'ask' ? await getReply(blobs, ask.result) : null;
    if (!call) return { reply, spans, text: said?.text ?? '', tokens: said?.tokens ?? null };
    const text =
      said?.parts?.flatMap((part) => (part.type === 'tool-call' && part.id === call.id ? part.arguments : []))[0] ?? '';
    return {
      reply,
      text,
      spans: spansOf(text, call.argument, call.fileStart),
      tokens: said?.callTokens?.[call.id] ?? null,
    };
  }

  return async (snapshot) => {
    const end = Number.POSITIVE_INFINITY;
    const files = [];
    for (const path of Object.keys(snapshot).filter((path) => snapshot[path] && makerOf(path, snapshot, end))) {
      files.push({ path, lines: await linesOf(path, snapshot, end) });
    }
    return confidenceMap(files);
  };
}

/** A draft was never stored as a file, so its lines are read where they stand in the reply. */
function draftLines(path: string, draft: Source): LineConfidence[] {
  let text = '';
  const spans = draft.spans.map((span) => {
    const fileStart = text.length;
    text += `${draft.text.slice(span.replyStart, span.replyStart + span.length)}\n`;
    return { ...span, fileStart };
  });
  return measureLines(path, text, { ...draft, spans });
}

/** Where the characters of a string argument stand in a call's JSON. An escape counts as its last character. */
function spansOf(json: string, argument: string, start: number): Origin['spans'] {
  const strings = [...json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g)];
  const value = strings[strings.findIndex(([text, colon]) => colon && text.startsWith(`"${argument}"`)) + 1];
  let fileStart = start;
  return [...(value?.[0].slice(1, -1).matchAll(/\\u.{4}|\\.|[^\\]+/g) ?? [])].map(({ 0: piece, index }) => {
    const length = piece.startsWith('\\') ? 1 : piece.length;
    fileStart += length;
    return {
      replyStart: (value?.index ?? 0) + 1 + index + piece.length - length,
      fileStart: fileStart - length,
      length,
    };
  });
}
