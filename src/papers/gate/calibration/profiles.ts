import { readFile, stat, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { glob } from 'tinyglobby';
import { messageOf, SurefootError } from '../../../core/error.js';
import type { Store } from '../../../journal/store.js';
import { type Profile, parseProfiles, profileFormat, profileKey, published, type Threshold } from './profile.js';

const kind = 'calibration';
const shippedFolder = fileURLToPath(new URL('../../../../profiles/', import.meta.url));

type Keeper = Pick<Store, 'records'>;

export type Thresholds = (model: string, estimator: string, subtask: string) => Threshold;

/** The gate's thresholds in a chain: the newest calibrated profile of the user's, else a shipped one, else the default. */
export async function thresholdsFor(
  store: Keeper,
  { chain, shipped }: { chain: string; shipped?: string },
): Promise<Thresholds> {
  const profiles = [...(await storedProfiles(store)), ...(await shippedProfiles(shipped))].filter(
    (profile) => profile.chain === chain && profile.calibrated,
  );
  return (model, estimator, subtask) => {
    const found = profiles.find((p) => p.model === model && p.estimator === estimator && p.subtask === subtask);
    return { threshold: found?.threshold ?? published.defaultThreshold, calibrated: found !== undefined };
  };
}

/** These thresholds, and the default for any other subtask. */
export function pinnedThresholds(bySubtask: Record<string, number>): Thresholds {
  const pinned = new Map(Object.entries(bySubtask));
  return (_model, _estimator, subtask) => ({
    threshold: pinned.get(subtask) ?? published.defaultThreshold,
    calibrated: pinned.has(subtask),
  });
}

/** Newest first. Those of another format, from a newer Surefoot that shares the store, are passed over. */
export async function storedProfiles({ records }: Keeper): Promise<Profile[]> {
  return (await records.list<Profile>(kind))
    .map(({ value }) => value)
    .filter((profile) => profile.format === profileFormat)
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
}

export async function shippedProfiles(folder = shippedFolder): Promise<Profile[]> {
  const paths = (await glob('*.json', { cwd: folder, absolute: true })).sort();
  return (await Promise.all(paths.map(readProfiles))).flat();
}

/** A profile with too few replies never replaces one that had enough. Gives those that were kept. */
export async function saveProfiles({ records }: Keeper, profiles: Profile[]): Promise<Profile[]> {
  const saved = [];
  for (const profile of profiles) {
    const key = profileKey(profile);
    if (!profile.calibrated && (await records.get<Profile>(kind, key))?.calibrated) continue;
    await records.put(kind, key, profile);
    saved.push(profile);
  }
  return saved;
}

export async function removeProfiles({ records }: Keeper, profiles: Profile[]): Promise<void> {
  for (const profile of profiles) await records.remove(kind, profileKey(profile));
}

const largestFile = 64 * 1024 * 1024;

export async function readProfiles(path: string): Promise<Profile[]> {
  const read = async (): Promise<string> => {
    if ((await stat(path)).size > largestFile) throw new Error('it is larger than 64 MB');
    return new TextDecoder().decode(await readFile(path));
  };
  const text = await read().catch((cause: unknown) => {
    const hint = 'Name a file that "surefoot calibrate --export" wrote.';
    throw new SurefootError('usage', `${path} cannot be read: ${messageOf(cause)}.`, { hint, cause });
  });
  return parseProfiles(text, path);
}

/** One profile a line. It replaces an earlier export, and no other file. */
export async function writeProfiles(path: string, profiles: Profile[]): Promise<void> {
  const flag = await readProfiles(path).then(
    () => 'w',
    () => 'wx',
  );
  const text = `[\n${profiles.map((profile) => JSON.stringify(profile)).join(',\n')}\n]\n`;
  await writeFile(path, text, { flag }).catch((cause: unknown) => {
    const hint = 'Name a new file in a folder that exists, or an earlier export.';
    throw new SurefootError('usage', `${path} cannot be written: ${messageOf(cause)}.`, { hint, cause });
  });
}
