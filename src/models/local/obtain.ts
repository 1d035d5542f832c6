import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { basename, join, sep } from 'node:path';
import { SurefootError } from '../../core/error.js';
import { didYouMean } from '../../core/nearest.js';
import { download, type FetchOptions, withLock } from './download.js';
import { type HubFile, isRefusal, listHubFiles } from './hub.js';
import { chooseFiles, entryFiles, type HubName, parseName } from './name.js';

/** The model's file if it is whole on disk. Unfinished files end in `.part`, so they are never found. */
export function findOnDisk(name: string, modelsDir: string): string | undefined {
  const parsed = parseName(name);
  if ('path' in parsed) return statSync(parsed.path, { throwIfNoEntry: false })?.isFile() ? parsed.path : undefined;
  const dir = join(modelsDir, parsed.repo);
  const paths = existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
  const [first] = chooseFiles(
    paths.map((path) => path.replaceAll(sep, '/')),
    parsed.variant,
  );
  return first && join(dir, first);
}

/** The path of the model's GGUF file, downloaded and imported first if need be. */
export async function obtain(name: string, modelsDir: string, options: FetchOptions): Promise<string> {
  const found = findOnDisk(name, modelsDir);
  if (found) return found;
  const parsed = parseName(name);
  if ('path' in parsed) {
    throw new SurefootError('setup', `There is no model file at ${parsed.path}.`, {
      hint: 'Check the path. A file on the hub is written local:owner/repo:file.gguf.',
    });
  }
  const files = await listHubFiles(parsed.repo, options.signal);
  const dir = join(modelsDir, parsed.repo);
  const fetchModel = entryFiles(files.map((file) => file.path)).length > 0 ? fetchGguf : fetchSafetensors;
  try {
    return await withLock(
      dir,
      options,
      async (signal) => findOnDisk(name, modelsDir) ?? fetchModel(parsed, files, dir, { ...options, signal }),
    );
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new SurefootError('setup', `Could not store ${name} in ${dir}: ${error.message}`, {
      hint: 'Make room there, or point SUREFOOT_HOME at a folder that you can write to.',
      cause: error,
    });
  }
}

async function fetchGguf(name: HubName, files: HubFile[], dir: string, options: FetchOptions): Promise<string> {
  const paths = files.map((file) => file.path);
  const parts = chooseFiles(paths, name.variant);
  if (!parts[0]) {
    throw new SurefootError('usage', `${name.repo} has no GGUF file for ${name.variant ?? 'a usual quantisation'}.`, {
      hint: `Name one as local:${name.repo}:<file>. ${didYouMean(name.variant ?? '', entryFiles(paths))}`,
    });
  }
  for (const file of files) if (parts.includes(file.path)) await download(name.repo, file, dir, options);
  return join(dir, parts[0]);
}

async function fetchSafetensors(name: HubName, files: HubFile[], dir: string, options: FetchOptions): Promise<string> {
  const { importModel, readRecipe, refusal, settingsFiles } = await import('./import/index.js');
  const weights = files.filter((file) => /^model(-\d+-of-\d+)?\.safetensors$/.test(file.path));
  const fileName = `${basename(name.repo)}-Q8_0.gguf`;
  if (weights.length === 0) throw refusal(name.repo, 'it holds neither GGUF nor safetensors weights');
  if (chooseFiles([fileName], name.variant).length === 0) {
    throw refusal(name.repo, `safetensors are imported as Q8_0 only, not as ${name.variant}`);
  }
  const source = join(dir, 'source');
  // The small files come first, so that a model is refused before its weights are paid for.
  for (const file of files) if (settingsFiles.includes(file.path)) await download(name.repo, file, source, options);
  const recipe = readRecipe(name.repo, source);
  for (const file of weights) await download(name.repo, file, source, options);
  const target = join(dir, fileName);
  const shards = weights.map((file) => join(source, file.path));
  await importModel(recipe, shards, target, options);
  await rm(source, { recursive: true });
  return target;
}

const small = 'unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M';
const large = 'unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF:Q4_K_M';
export const fallback = 'HuggingFaceTB/SmolLM3-3B';

const markerIn = (modelsDir: string): string => join(modelsDir, 'default-refused');

/** The large model takes 18.6 GB. A 32 GB machine reports a little under 32 GiB. */
export function defaultFor(memoryBytes: number): string {
  return memoryBytes >= 30 * 2 ** 30 ? large : small;
}

/** The model to use when none is named. It needs no network. */
export function chooseDefault(modelsDir: string): string {
  const preferred = defaultFor(Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY));
  return existsSync(markerIn(modelsDir)) && !findOnDisk(preferred, modelsDir) ? fallback : preferred;
}

export function fallbackNotice(modelsDir: string): string {
  return (
    `The model hub refused the default model, so Surefoot uses ${fallback}, which suits only very small programs. ` +
    'For a better one, pass --model local:<hub name or .gguf path>, ollama:<name>, openai:<name> or anthropic:<name>. ' +
    `To try the default again, delete ${markerIn(modelsDir)}.`
  );
}

export async function obtainDefault(modelsDir: string, options: FetchOptions): Promise<{ name: string; path: string }> {
  const name = chooseDefault(modelsDir);
  if (name !== fallback) {
    try {
      return { name, path: await obtain(name, modelsDir, options) };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      await mkdir(modelsDir, { recursive: true });
      await writeFile(markerIn(modelsDir), `${name}\n`);
    }
  }
  options.onProgress?.({ type: 'notice', message: fallbackNotice(modelsDir) });
  return { name: fallback, path: await obtain(fallback, modelsDir, options) };
}
