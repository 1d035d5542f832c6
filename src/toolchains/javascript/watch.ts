import { readFile } from 'node:fs/promises';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Box } from '../../sandbox/sandbox.js';
import type { Coverage, Project, Trace, Watch, Watching } from '../language.js';
import { readReport } from '../outcomes.js';
import { appIn } from './package-file.js';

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

interface Profile {
  result: { url: string; functions: { ranges: { startOffset: number; endOffset: number; count: number }[] }[] }[];
  'source-map-cache'?: Record<string, { lineLengths: number[]; data: SourceMapPayload | null }>;
}

/** V8's own counts. A script that a framework or a bundler has rewritten cannot be placed, and stays unknown. */
export async function trace(box: Box, { files }: Project, folder: string): Promise<Trace> {
  // An app's code runs bundled, and counting would only slow its bundler.
  if (appIn(files) === '.') return { env: {}, read: async () => new Map() };
  const dir = `${folder}/v8`;
  async function read(): Promise<Coverage> {
    const coverage: Coverage = new Map();
    for (const name of (await box.run({ argv: ['ls', dir] })).stdout.split('\n').filter(Boolean)) {
      const profile = await box
        .read(`${dir}/${name}`)
        .then((bytes): Profile => JSON.parse(new TextDecoder().decode(bytes ?? undefined)))
        .catch((): Profile => ({ result: [] }));
      for (const { url, functions } of profile.result.filter((script) => script.url.startsWith('file:///'))) {
        const path = posix.relative(box.workDir, fileURLToPath(url));
        const text = files.get(path);
        const mapped = profile['source-map-cache']?.[url];
        const lengths = mapped?.data ? mapped.lineLengths : (text?.split('\n').map((line) => line.length) ?? []);
        const ranges = functions.flatMap((each) => each.ranges);
        const size = lengths.reduce((sum, length) => sum + length + 1, -1);
        if (text === undefined || (!mapped?.data && ranges[0]?.endOffset !== size)) continue;
        // Inner ranges follow those that hold them.
        const ran = new Uint8Array(size);
        for (const { startOffset, endOffset, count } of ranges) ran.fill(Math.min(count, 1), startOffset, endOffset);
        const map = mapped?.data && new SourceMap(mapped.data);
        const lines = coverage.get(path) ?? new Set();
        let start = 0;
        for (const [row, length] of lengths.entries()) {
          const first = map ? 0 : Math.max(0, text.slice(start, start + length).search(/\S/));
          for (let column = first; column < length; column++) {
            const { originalLine }: { originalLine?: number } = map
              ? map.findEntry(row, column)
              : { originalLine: row };
            if (ran[start + column] && originalLine !== undefined) lines.add(originalLine + 1);
          }
          start += length + 1;
        }
        coverage.set(path, lines);
      }
    }
    return coverage;
  }
  return { env: { NODE_V8_COVERAGE: `${box.workDir}/${dir}` }, read };
}
