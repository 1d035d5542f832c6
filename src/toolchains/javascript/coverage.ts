import { SourceMap, type SourceMapPayload } from 'node:module';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Files } from '../../core/snapshot.js';
import type { Box } from '../../sandbox/sandbox.js';
import type { Coverage, Project, Trace } from '../language.js';
import { appIn } from './package-file.js';

interface Script {
  url: string;
  /** A browser gives it, and Node does not. */
  source?: string;
  functions: { ranges: { startOffset: number; endOffset: number; count: number }[] }[];
}
interface Mapped {
  lineLengths: number[];
  data: SourceMapPayload | null;
}
interface Profile {
  result: Script[];
  'source-map-cache'?: Record<string, Mapped>;
}

/** V8's own counts. A script that a framework or a bundler has rewritten cannot be placed, and stays unknown. */
export async function trace(box: Box, { files }: Project, folder: string): Promise<Trace> {
  // An app's code runs bundled, and counting would only slow its bundler.
  const hasScripts = [...files.keys()].some((path) => /\.(?:[cm]?[jt]sx?|html?)$/.test(path));
  if (!hasScripts || appIn(files) === '.') return { env: {}, read: async () => new Map() };
  const dir = `${folder}/v8`;
  async function read(): Promise<Coverage> {
    const coverage: Coverage = new Map();
    for (const name of (await box.run({ argv: ['ls', dir] })).stdout.split('\n').filter(Boolean)) {
      const profile = await box
        .read(`${dir}/${name}`)
        .then((bytes): Profile => JSON.parse(new TextDecoder().decode(bytes ?? undefined)))
        .catch((): Profile => ({ result: [] }));
      for (const script of profile.result) {
        const place = placeOf(script, files, box.workDir);
        const lines = place && linesRun(script, place.text, profile['source-map-cache']?.[script.url]);
        if (!place || !lines) continue;
        const own = lines.map((line) => line + place.linesBefore);
        coverage.set(place.path, new Set([...(coverage.get(place.path) ?? []), ...own]));
      }
    }
    return coverage;
  }
  return { env: { NODE_V8_COVERAGE: `${box.workDir}/${dir}` }, read };
}

/** A page's script is found by its text, since it may be served under any address, or stand within the page. */
function placeOf(
  { url, source }: Script,
  files: Files,
  workDir: string,
): { path: string; text: string; linesBefore: number } | undefined {
  if (source) {
    const [path, whole] = [...files].find(([, text]) => text.includes(source)) ?? [];
    const before = whole?.slice(0, whole.indexOf(source)).split('\n');
    return path && before ? { path, text: source, linesBefore: before.length - 1 } : undefined;
  }
  const path = url.startsWith('file:///') ? posix.relative(workDir, fileURLToPath(url)) : '';
  const text = files.get(path);
  return text === undefined ? undefined : { path, text, linesBefore: 0 };
}

/** In a page a line counts only if all of it ran, so that a handler of one line is not taken for run when it is set. */
function linesRun({ functions, source }: Script, text: string, mapped?: Mapped): number[] | undefined {
  const lengths = mapped?.data ? mapped.lineLengths : text.split('\n').map((line) => line.length);
  const ranges = functions.flatMap((each) => each.ranges);
  const size = lengths.reduce((sum, length) => sum + length + 1, -1);
  if (!mapped?.data && ranges[0]?.endOffset !== size) return undefined;
  // Inner ranges follow those that hold them.
  const ran = new Uint8Array(size);
  for (const { startOffset, endOffset, count } of ranges) ran.fill(Math.min(count, 1), startOffset, endOffset);
  const map = mapped?.data && new SourceMap(mapped.data);
  const lines = new Set<number>();
  let start = 0;
  for (const [row, length] of lengths.entries()) {
    const first = map ? 0 : Math.max(0, text.slice(start, start + length).search(/\S/));
    const counts = !source || !ran.subarray(start + first, start + length).includes(0);
    for (let column = first; counts && column < length; column++) {
      const { originalLine }: { originalLine?: number } = map ? map.findEntry(row, column) : { originalLine: row };
      if (ran[start + column] && originalLine !== undefined) lines.add(originalLine + 1);
    }
    start += length + 1;
  }
  return [...lines];
}

const pageCounting = [
  "import { test as surefootTest } from '@playwright/test';",
  "import { writeFileSync as surefootWrite, mkdirSync as surefootMake } from 'node:fs';",
  'if (process.env.SUREFOOT_PAGE_COUNTS) {',
  'surefootTest.beforeEach(({ page }) => page.coverage.startJSCoverage({ resetOnNavigation: false }));',
  'surefootTest.afterEach(async ({ page }, { testId }) => {',
  'const result = await page.coverage.stopJSCoverage().catch(() => []);',
  'surefootMake(process.env.SUREFOOT_PAGE_COUNTS, { recursive: true });',
  "surefootWrite(process.env.SUREFOOT_PAGE_COUNTS + '/' + testId, JSON.stringify({ result }));",
  '}); }',
].join(' ');

/** A file of browser tests whose own page leaves its counts where Node's go. The tests keep their line numbers. */
export function tracedTests(text: string): string {
  return text.includes('@playwright/test') ? pageCounting + text : text;
}
