import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Box } from '../../sandbox/sandbox.js';
import type { Watch, Watching } from '../language.js';
import { readReport } from '../outcomes.js';

/** Puts one of this folder's scripts into the box, and gives its path there. */
export async function place(box: Box, folder: string, name: string): Promise<string> {
  await box.write(`${folder}/${name}`, await readFile(new URL(name, import.meta.url)));
  return `${box.workDir}/${folder}/${name}`;
}

export async function watch({ box, project, command, folder }: Watching): Promise<Watch> {
  const options = [`--require="${await place(box, folder, 'preload.cjs')}"`];
  const manifests = [...project.files].filter(([path]) => posix.basename(path) === 'package.json');
  const lines = [command.line, ...manifests.map(([, text]) => text)].join('\n');
  // Node wants a destination for each reporter, or for none.
  const unaimed = lines.includes('--test-reporter') && !lines.includes('--test-reporter-destination');
  const reporters = [...(unaimed ? [] : ['tap']), encodeURI(`file://${await place(box, folder, 'reporter.mjs')}`)];
  options.push(...reporters.map((name) => `--test-reporter=${name} --test-reporter-destination=stdout`));
  const env = { NODE_OPTIONS: (unaimed ? options.slice(0, 1) : options).join(' ') };
  return {
    env: { ...env, SUREFOOT_REPORT: `${box.workDir}/${folder}/report.jsonl` },
    async read(output) {
      const report = await readReport(box, `${folder}/report.jsonl`);
      // Vitest's report leaves these out.
      const [, detail] = /⎯ Unhandled Errors ⎯+\n(.{0,1500})/s.exec(output) ?? [];
      if (detail)
        report?.tests.push({ id: 'Unhandled errors', file: '', name: 'Unhandled errors', status: 'fail', detail });
      return report;
    },
  };
}
