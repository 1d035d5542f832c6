import { readFile } from 'node:fs/promises';
import type { Box } from '../../sandbox/sandbox.js';
import { type Coverage, type Project, type Trace, type Watch, type Watching, watchFolder } from '../language.js';
import { readReport } from '../outcomes.js';
import { sourcesOf } from './paths.js';

/** Each box has the folder on its PYTHONPATH, so every Python that starts there from now on loads the script. */
async function place(box: Box): Promise<void> {
  await box.write(`${watchFolder}/sitecustomize.py`, await readFile(new URL('watch.py', import.meta.url)));
}

export async function watch({ box, project, folder }: Watching): Promise<Watch | null> {
  if (sourcesOf(project.files).length === 0) return null;
  await place(box);
  const log = `${folder}/python.jsonl`;
  const env = { SUREFOOT_PYTHON_REPORT: `${box.workDir}/${log}` };
  return { env, read: () => readReport(box, log) };
}

export async function trace(box: Box, { files }: Project, folder: string): Promise<Trace> {
  const log = `${folder}/lines.txt`;
  await place(box);
  await box.write(log, '');
  async function read(): Promise<Coverage> {
    const coverage: Coverage = new Map();
    const text = new TextDecoder().decode((await box.read(log)) ?? undefined);
    for (const [, line, path = ''] of text.matchAll(/^(\d+) (.+)$/gm)) {
      if (files.has(path)) coverage.set(path, (coverage.get(path) ?? new Set<number>()).add(Number(line)));
    }
    return coverage;
  }
  return { env: { SUREFOOT_LINES: `${box.workDir}/${log}` }, read };
}
