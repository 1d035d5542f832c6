import { readFile, stat, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, SurefootError } from '../../core/error.js';
import type { Recorded } from '../../core/events.js';
import type { Store } from '../../journal/store.js';
import { type HostOptions, hostOf, withStore } from '../../run/host.js';
import { type Entry, entryOf, experienceFormat, idOf, type Lesson, lessonSchema } from './entry.js';
import { fallsShort, type PruneRule } from './pools.js';
import { embedderOf, entriesKind, storedEntries } from './store.js';

export type Listed = Omit<Entry, 'keys'> & { /** How many runs were given it. */ uses: number };

const largestImport = 100_000_000;

function usedBy(event: Recorded): string[] {
  if (event.type === 'experience') return event.result ? [event.result.id] : [];
  if (event.type !== 'lookup') return [];
  return event.result.flatMap(({ source, location }) => (source === 'experience' && location ? [location] : []));
}

/** Use is counted from the journal, which is its only record. */
async function listed(store: Store): Promise<Listed[]> {
  const entries = await storedEntries(store.records);
  const uses = new Map<string, number>();
  for (const { run } of entries.length > 0 ? await store.runs() : []) {
    for (const id of new Set((await store.events(run)).flatMap(usedBy))) uses.set(id, (uses.get(id) ?? 0) + 1);
  }
  return entries
    .map(({ keys: _keys, ...entry }) => ({ ...entry, uses: uses.get(entry.id) ?? 0 }))
    .sort((a, b) => b.uses - a.uses || b.gain - a.gain);
}

function byId(entries: Listed[], start: string): Listed {
  const [entry, other] = start === '' ? [] : entries.filter(({ id }) => id.startsWith(start));
  if (entry && !other) return entry;
  const message = other ? `More than one entry starts with "${start}".` : `There is no entry "${start}".`;
  throw new SurefootError('usage', message, { hint: '"surefoot experience list" shows their ids.' });
}

/** The most used first. */
export function listExperience(options: HostOptions = {}): Promise<Listed[]> {
  return withStore(options, listed);
}

export async function showExperience(id: string, options: HostOptions = {}): Promise<Listed> {
  return byId(await listExperience(options), id);
}

/** Removes the entries that are named and those that fall short of either minimum, and gives them. */
export async function pruneExperience(
  { ids = [], dryRun = false, ...rule }: PruneRule & { ids?: string[]; dryRun?: boolean | undefined },
  options: HostOptions = {},
): Promise<Listed[]> {
  if (ids.length === 0 && rule.minGain === undefined && rule.minUses === undefined) {
    throw new SurefootError('usage', 'Nothing says what to prune.', { hint: 'Give ids, --min-gain or --min-uses.' });
  }
  return withStore(options, async (store) => {
    const entries = await listed(store);
    const named = new Set(ids.map((id) => byId(entries, id)));
    const pruned = entries.filter((entry) => named.has(entry) || fallsShort(entry, rule));
    for (const { id } of dryRun ? [] : pruned) await store.records.remove(entriesKind, id);
    return pruned;
  });
}

/** Writes a new file, and gives the number of entries in it. */
export async function exportExperience(file: string, options: HostOptions = {}): Promise<number> {
  const entries = await withStore(options, ({ records }) => storedEntries(records));
  await writeFile(resolve(hostOf(options).cwd, file), exportText(entries), { flag: 'wx' }).catch((cause: unknown) => {
    const hint = 'Name a file that does not exist yet, in a folder that does.';
    throw new SurefootError('usage', `${file} cannot be written: ${messageOf(cause)}`, { hint, cause });
  });
  return entries.length;
}

async function readImport(path: string, file: string): Promise<string> {
  try {
    if ((await stat(path)).size > largestImport) throw new Error('it is over 100 MB');
    return await readFile(path, 'utf8');
  } catch (cause) {
    throw new SurefootError('usage', `${file} cannot be read: ${messageOf(cause)}`, { hint: 'Check the path.', cause });
  }
}

/** Adds a file's entries. One that is here already stays as it is. */
export async function importExperience(
  file: string,
  options: HostOptions = {},
): Promise<{ added: number; known: number }> {
  const host = hostOf(options);
  const lessons = readExport(await readImport(resolve(host.cwd, file), file), file);
  const embedder = embedderOf(host);
  return withStore(host, async ({ records }) => {
    let added = 0;
    for (const lesson of lessons) {
      if (await records.get(entriesKind, idOf(lesson))) continue;
      await records.put(entriesKind, idOf(lesson), await entryOf(lesson, await embedder.get()));
      added++;
    }
    return { added, known: lessons.length - added };
  }).finally(embedder.close);
}

const marker = 'surefoot-experience';
const hint = 'Give a file that "surefoot experience export" wrote.';

/** Without the vectors, which are made again on import: so the file can be read and edited. */
export function exportText(lessons: Lesson[]): string {
  const entries = lessons.map((lesson) => lessonSchema.parse(lesson));
  return `${JSON.stringify({ kind: marker, format: experienceFormat, entries }, null, 2)}\n`;
}

/** All of the file's lessons, or an error and none. */
export function readExport(text: string, name: string): Lesson[] {
  const head = z.looseObject({ kind: z.literal(marker), format: z.number() }).safeParse(jsonOf(text, name));
  if (!head.success) throw new SurefootError('usage', `${name} holds no exported experience.`, { hint });
  if (head.data.format !== experienceFormat) {
    const message = `${name} has format ${head.data.format}, and this version reads format ${experienceFormat}.`;
    throw new SurefootError('usage', message, { hint: 'Update Surefoot.' });
  }
  const { data, error } = z.object({ entries: z.array(lessonSchema) }).safeParse(head.data);
  if (data) return data.entries;
  const [issue] = error.issues;
  throw new SurefootError('usage', `${name} is damaged at ${issue?.path.join('.')}: ${issue?.message}.`, { hint });
}

function jsonOf(text: string, name: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (cause) {
    throw new SurefootError('usage', `${name} is not JSON.`, { hint, cause });
  }
}
