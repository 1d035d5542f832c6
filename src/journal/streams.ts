import type { RunEvent, StreamedText } from '../core/events.js';
import { isRunHeld } from './lease.js';
import type { Queries } from './schema.js';

/** Whose streamed text an event makes obsolete: one reply's, or that of all. */
export function endedBy(event: RunEvent): { key?: string } | undefined {
  switch (event.type) {
    case 'ask':
    case 'ask.started':
    case 'ask.retried':
      return { key: event.key };
    case 'run.stopped':
    case 'run.finished':
      return {};
    default:
      return undefined;
  }
}

export async function insertText(db: Queries, run: string, seq: number, key: string, text: string): Promise<void> {
  await db
    .insertInto('streams')
    .values({ run, seq, key: JSON.stringify(key), text: JSON.stringify(text) })
    .execute();
}

export async function dropText(db: Queries, run: string, key?: string): Promise<void> {
  const all = db.deleteFrom('streams').where('run', '=', run);
  await (key === undefined ? all : all.where('key', '=', JSON.stringify(key))).execute();
}

export async function readText(db: Queries, run: string): Promise<StreamedText[]> {
  if (!(await isRunHeld(db, run))) return [];
  const rows = await db.selectFrom('streams').select(['key', 'text']).where('run', '=', run).orderBy('seq').execute();
  const texts = new Map<string, string>();
  for (const { key, text } of rows) texts.set(key, (texts.get(key) ?? '') + (JSON.parse(text) as string));
  return [...texts].map(([key, text]) => ({ type: 'text', key: JSON.parse(key) as string, text }));
}
