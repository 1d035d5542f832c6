import { join, resolve } from 'node:path';
import { isError, messageOf } from '../../core/error.js';
import type { Progress } from '../../core/model.js';
import { type HostOptions, hostOf } from '../../run/host.js';
import { openSandbox } from '../../sandbox/open.js';
import { loadSettings, type SettingsInput } from '../../settings/settings.js';
import { openEmbedder } from '../embeddings/index.js';
import { findProjects } from './discover.js';
import { type ProjectScore, scoreProject } from './score.js';
import { type MetricsSummary, summariseScores } from './summary.js';

interface FolderOptions extends Pick<HostOptions, 'cwd' | 'env' | 'home' | 'signal'> {
  /** The task of every folder, in place of their own prompt files. */
  requirement?: string;
  /** A hub name or a folder; false leaves K out. */
  embedder?: string | false;
  settings?: Pick<SettingsInput, 'sandbox' | 'install'>;
  onProgress?(progress: Progress): void;
}

export interface FolderScores {
  summary: MetricsSummary;
  projects: ({ dir: string } & Omit<ProjectScore, 'vectors'>)[];
  skipped: { dir: string; why: string }[];
  /** False after an interrupt: the figures then cover the projects that were reached. */
  complete: boolean;
}

/** Scores folders that any tool generated. One that cannot be read does not stop the rest. */
export async function scoreFolders(folders: string[], options: FolderOptions = {}): Promise<FolderScores> {
  const { cwd, env, home, signal } = hostOf(options);
  const { onProgress, embedder: name } = options;
  const settings = await loadSettings(options.settings ?? {}, { cwd, env, home, onEvent: onProgress });
  const found = await findProjects(
    folders.map((folder) => resolve(cwd, folder)),
    options.requirement,
  );
  const sandbox = await openSandbox(settings.sandbox);
  const modelsDir = join(home, 'models');
  const embedder = name === false ? null : await openEmbedder(name, { home, modelsDir, signal, onProgress });
  const tools = { sandbox, embedder, cacheDir: join(home, 'cache'), install: settings.install, signal };

  const scores: (ProjectScore & { dir: string })[] = [];
  const skipped: FolderScores['skipped'] = [];
  try {
    for (const [done, { dir, requirement }] of found.entries()) {
      onProgress?.({ type: 'progress', label: 'Scoring', done, total: found.length });
      try {
        if (requirement === null) skipped.push({ dir, why: 'It has no prompt file.' });
        else scores.push({ dir, ...(await scoreProject({ dir, requirement }, tools)) });
      } catch (error) {
        if (signal.aborted) break;
        if (!isError(error, 'usage') && !(error instanceof Error && 'syscall' in error)) throw error;
        skipped.push({ dir, why: messageOf(error) });
      }
    }
    if (!signal.aborted) onProgress?.({ type: 'progress', label: 'Scoring', done: found.length, total: found.length });
  } finally {
    await embedder?.close();
  }
  const projects = scores.map(({ vectors: _vectors, ...score }) => score);
  return { summary: summariseScores(scores), projects, skipped, complete: !signal.aborted };
}
