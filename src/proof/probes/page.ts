import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { Exit } from '../../sandbox/sandbox.js';
import { scriptCommand } from '../../sandbox/script.js';
import { browserFiles, findBrowser } from '../../toolchains/web/browser.js';
import type { Bench } from '../bench.js';
import { failure, inFreshBox, lastLines, type Outcome } from './probe.js';
import { startServer } from './start-server.js';
import { type Sighting, visit } from './visit.js';

const install =
  'Install Chromium (`sudo apt-get install chromium`; a snap cannot run in the sandbox) or Chrome, or set CHROME_PATH.';
const screenshotFile = '.surefoot-screenshot.png';

/** Where Playwright and the browser are, and what a box must be able to read in order to start them. */
export async function browserTools(): Promise<{ playwright: string; browser: string; readable: string[] } | null> {
  const browser = await findBrowser();
  if (!browser) return null;
  const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  return { playwright, browser, readable: [playwright, ...browserFiles(browser)] };
}

export async function probePage(bench: Bench): Promise<Outcome> {
  const tools = await browserTools();
  if (!tools) return { status: 'not-run', detail: `Checking a page needs a browser. ${install}` };
  const { playwright, browser, readable } = tools;
  return inFreshBox(
    bench,
    async (box) => {
      const { toolchain, project } = bench;
      const server = toolchain.start(project) && (await startServer(box, toolchain, project, { waitMs: 60_000 }));
      if (server && 'failure' in server) return failure(bench, server.failure, 'Before the app was served');
      const argv = scriptCommand(visit, {
        origin: server ? `http://localhost:${server.port}` : '',
        playwright,
        browser,
        entry: bench.project.entry,
        screenshot: screenshotFile,
      });
      const outcome = judge(bench, await box.run({ argv, timeMs: 60_000 }));
      const png = await box.read(screenshotFile);
      return png ? { ...outcome, screenshot: await bench.blobs.put(png) } : outcome;
    },
    { readable },
  );
}

function judge({ project }: Bench, exit: Exit): Outcome {
  // The last piece is empty, or a line that a limit cut short.
  const sightings = exit.stdout
    .split('\n')
    .slice(0, -1)
    .map((line): Sighting => JSON.parse(line));
  const stage = sightings.findLast((one) => one.type === 'stage')?.stage;
  if (!stage)
    return { status: 'not-run', detail: `The browser did not start. ${install}\n${lastLines(exit.stderr, 3)}` };
  const urls = (type: string): string[] => [
    ...new Set(sightings.flatMap((one) => (one.type === type && 'url' in one ? one.url : []))),
  ];
  const [missing, remote] = [urls('missing').sort(), urls('remote').sort().slice(0, 3).join(', ')];
  const errors = sightings.filter((one) => one.type === 'error');
  // Without a remote script or reply, any other error may be only a consequence.
  const certain = remote ? errors.filter(({ name }) => name === 'SyntaxError') : errors;

  const [first] = certain;
  if (first || missing.length > 0) {
    const playing = sightings.findIndex((one) => one.type === 'stage' && one.stage === 'playing');
    const when =
      first && playing >= 0 && sightings.indexOf(first) > playing ? 'After a few keys and clicks' : 'On loading';
    const faults = new Set([
      ...missing.map((url) => `The file ${url} is referred to but does not exist.`),
      ...certain.map(
        ({ message, where }) => `${when}: ${message.split('\n')[0]?.slice(0, 300)}${where && ` (${where})`}`,
      ),
    ]);
    const locations = [...new Set(certain.map(({ where }) => where))].flatMap((where) => {
      const [, path = '', line] = /^([^?#]*).*:(\d+)$/.exec(where) ?? [];
      return project.files.has(path) ? [{ path, line: Number(line) }] : [];
    });
    const errorType = missing.length > 0 ? 'missing-file' : first?.name;
    return { status: 'fail', errorType, detail: [...faults].slice(0, 6).join('\n'), locations: locations.slice(0, 6) };
  }
  if (errors.length > 0)
    return { status: 'not-run', detail: `The page needs the network, which this check does not provide: ${remote}` };
  if (stage !== 'done') {
    const when = stage === 'loading' ? 'while it loaded' : 'after a few keys and clicks';
    if (exit.limit && exit.limit !== 'time') {
      return {
        status: 'fail',
        errorType: `${exit.limit}-limit`,
        detail: `The page went over the ${exit.limit} limit ${when}.`,
      };
    }
    if (exit.limit || /Timeout|crashed/.test(exit.stderr)) {
      return { status: 'fail', errorType: 'timeout', detail: `The page stopped responding ${when}.` };
    }
    return { status: 'not-run', detail: `The browser gave up ${when}:\n${lastLines(exit.stderr, 5)}` };
  }
  const unseen = remote && ` It ran without ${remote}.`;
  return {
    status: 'pass',
    detail: `The page loaded and took a few keys and clicks without an error.${unseen} What it shows was not checked.`,
  };
}
