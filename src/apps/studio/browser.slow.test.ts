import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, test as anyTest, beforeAll, expect } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { desk } from '../../../test/support/desk.js';
import { lacksBrowser } from '../../../test/support/lacking.js';
import { launchBrowser, press, startStudio, state, tab, visitIn } from '../../../test/support/studio.js';
import { file, type Line, team } from '../../../test/support/team.js';
import type { RunOptions } from '../../run/start/options.js';

const requirement = 'main.py greets the name in its argument.\n\n    $ python main.py Ada\n    Hello, Ada';
const program = (word: string): string => file('main.py', `import sys\nprint("${word}, " + sys.argv[1])`);
const single = { chain: 'single' };
const weak = { strength: 'weak' } as const;

const test = anyTest.skipIf(await lacksBrowser());

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

const visit = (url: string): Promise<Page> => visitIn(browser, url);
const dialogue = (page: Page): Locator => page.getByRole('region', { name: 'Dialogue' });

/** A reply that streams its first words, then waits until it is let go or the run is stopped. */
function heldReply(text: string) {
  let letGo = (): void => {};
  const line: Line = (_call, signal) =>
    new Promise((resolve, reject) => {
      letGo = () => resolve(text);
      signal?.addEventListener('abort', () => reject(signal.reason));
    });
  const streaming = (options: RunOptions): RunOptions => ({
    ...options,
    async openModel(...args) {
      const model = await options.openModel!(...args);
      return {
        ...model,
        complete(request, call) {
          call?.onText?.('The first words');
          return model.complete(request, call);
        },
      };
    },
  });
  return { line, streaming, letGo: () => letGo() };
}

test('a run is started from the page, followed as it streams, and downloaded', async () => {
  const held = heldReply(program('Hello'));
  const crew = team({ '.': held.line });
  const page = await visit((await startStudio(held.streaming(crew.options()))).url);
  await press(page, 'Start the first one');
  await page.getByLabel('What should be built?').fill(requirement);
  await page.getByLabel('Chain').fill('singel');
  await press(page, 'Start');
  expect(await page.getByRole('alert').innerText()).toContain('Did you mean "single"?');

  await page.getByLabel('Chain').fill('single');
  await page.getByLabel('Output folder').fill('out');
  await press(page, 'Start');
  await dialogue(page).getByText('The first words').waitFor();
  held.letGo();
  await state(page, 'passed');
  await tab(page, 'Work');
  expect(await dialogue(page).innerText()).not.toContain('The first words');
  expect(crew.read('main.py')).toContain('Hello, ');
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download')]);
  expect(readFileSync(await download.path(), 'latin1')).toContain('/main.py');
});

test('a run from elsewhere appears, is joined late, and goes on once after a lost connection', async () => {
  const held = heldReply(program('Hello'));
  const crew = team({ '.': [program('Howdy'), held.line, program('Hello')] }, weak);
  const page = await visit((await startStudio({ home: crew.home })).url);
  await page.getByText('No projects yet').waitFor();
  const running = crew.build(requirement, { openModel: held.streaming(crew.options()).openModel });
  await expect.poll(() => crew.calls.length, { timeout: 60_000 }).toBe(2);
  await page.getByRole('link', { name: /greets the name/ }).click();
  await dialogue(page).getByText('The first words').waitFor();
  expect(await dialogue(page).innerText()).toMatch(/greets the name.*Howdy.*The first words/s);

  await page.route('**/api/**', (route) => route.abort());
  await page.getByText('The studio does not answer.').waitFor();
  held.letGo();
  await running;
  await page.unroute('**/api/**');
  await state(page, 'passed');
  await page.locator('.verdict').waitFor();
  await tab(page, 'Work');
  expect(await dialogue(page).locator('.message').count()).toBe(5);
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('a run that the studio did not start is stopped and resumed from the page', async () => {
  const crew = team({ '.': [heldReply('').line, program('Hello')] });
  const page = await visit((await startStudio(crew.options())).url);
  const running = crew.build(requirement, { settings: single });
  await page.getByRole('link', { name: /greets the name/ }).click();
  await page.locator('[aria-busy="true"]').waitFor();
  await press(page, 'Stop');
  expect((await running).stop?.kind).toBe('interrupted');
  await press(page, 'Resume');
  await state(page, 'passed');
});

test('the slider replays the run, and each revision has its fate', async () => {
  const probability = (word: string): number => (word === 'argv' ? 0.2 : 0.99);
  const crew = team({ '.': [program('Howdy'), program('Hi'), { text: program('Hello'), probability }] }, weak);
  await crew.build(requirement);
  const page = await visit((await startStudio(crew.options())).url);
  await page.getByRole('link', { name: /greets the name/ }).click();
  await tab(page, 'Confidence');
  await page.locator('.heat mark', { hasText: 'argv' }).hover();
  expect(await page.getByRole('tooltip').innerText()).toMatch(/argv\s+20%/);
  await page.keyboard.press('2');
  await press(page, '2 rejected');
  expect(await page.getByRole('tabpanel').innerText()).toContain('It does no better on the checks.');

  await tab(page, 'Work');
  const slider = page.getByRole('slider');
  await slider.press('Home');
  expect(await dialogue(page).innerText()).not.toContain('Howdy');
  while (!(await dialogue(page).innerText()).includes('Howdy')) await slider.press('ArrowRight');
  expect(await dialogue(page).innerText()).not.toContain('"Hi, "');
  await press(page, 'Replay');
  await page.locator('.ending').waitFor();
  expect(await dialogue(page).innerText()).toMatch(/Howdy.*"Hi, ".*"Hello, "/s);
});

test('a pause fits a phone, is cancelled and answered from the page, and feedback outlasts a reload and an approval', async () => {
  const crew = team(
    { revise: `${program('Hello').replace('import sys', 'import sys  # as asked')}`, '.': program('Hello') },
    weak,
  );
  const { run } = await crew.build(requirement, { settings: { interactive: true } });
  const page = await visit((await startStudio(crew.options())).url);
  await page.setViewportSize({ width: 380, height: 700 });
  await page.getByRole('link', { name: /Waiting/ }).click();
  const send = await page.getByRole('button', { name: 'Send' }).boundingBox();
  expect(send!.y + send!.height).toBeLessThan(700);
  await page.getByRole('tablist').waitFor();
  for (const part of await page.locator('h1, [role=tab], .your-turn').all()) {
    const { x, width } = (await part.boundingBox())!;
    expect(x + width).toBeLessThanOrEqual(380);
  }
  expect(await page.locator('.timeline .skipped').first().innerText()).toMatch(/^Skipped: spec/);
  await page.setViewportSize({ width: 1280, height: 800 });
  await press(page, 'Cancel');
  await press(page, 'Resume');
  const feedback = 'Add a comment.\n2\n3\n4\n5';
  await page.getByRole('textbox', { name: 'Feedback' }).fill(feedback);
  await page.reload();
  await press(page, 'Approve as it is');
  await page.locator('.your-turn', { hasText: 'ready to try' }).waitFor();
  await press(page, 'Send');
  await dialogue(page).getByText('# as asked').waitFor();
  await expect.poll(async () => (await crew.events(run, 'consult.asked')).length, { timeout: 60_000 }).toBe(3);
  await state(page, 'waiting');
  await press(page, 'Approve as it is');
  await state(page, 'passed');
  expect((await crew.events(run, 'consult')).map(({ result }) => result.feedback)).toEqual(['', feedback, '']);
  expect(crew.read('main.py')).toContain('# as asked');
});

test('a change is started from the page, shows its diff against the project, and is applied', async () => {
  const crew = team({ '.': program('Hello') }, weak);
  mkdirSync(join(crew.cwd, 'project'));
  writeFileSync(join(crew.cwd, 'project/main.py'), 'import sys\nprint("Howdy, " + sys.argv[1])\n');
  const page = await visit((await startStudio(crew.options())).url);
  await press(page, 'New');
  await press(page, 'Change a project');
  await page.getByLabel('What should change?').fill(requirement);
  await page.getByLabel('Project folder').fill('project');
  await press(page, 'Start');
  await state(page, 'passed');
  await tab(page, 'Changes');
  await page.reload();
  expect(await page.locator('.removed code').innerText()).toBe('print("Howdy, " + sys.argv[1])');
  const inFolder = (): string => readFileSync(join(crew.cwd, 'project/main.py'), 'utf8');
  expect(inFolder()).toContain('Howdy');
  await press(page, 'Apply');
  await page.getByText('Written into').waitFor();
  expect(inFolder()).toContain('Hello');
});

test('a change that changed nothing has no Download', async () => {
  const crew = team({ '.': 'Nothing needs to change.' }, weak);
  writeFileSync(join(crew.cwd, 'main.py'), 'print(1)\n');
  const { url, api } = await startStudio(crew.options());
  await api('/runs', { text: 'Print 2.', repo: '.', settings: { chain: 'change-single' } });
  const page = await visit(url);
  await page.locator('.run-row').click();
  await state(page, ['failed', 'unproven']);
  expect(await page.getByRole('button', { name: 'Download' }).count()).toBe(0);
});

test('markup from a person or a model stays text, in the studio and in a shared page', async () => {
  const markup = '</script><!--<script><img class="planted" src=x onerror="document.title=1">[a](javascript:1)';
  const crew = team({ '.': { text: `${markup}\n\n${file('main.py', `print('${markup}')`)}`, probability: 0.4 } });
  const { run } = await crew.build(`${markup} ${requirement}`, { settings: single });
  const env = { SUREFOOT_HOME: crew.home };
  expect(await runCli(['show', run, '--html', 'run.html'], { cwd: crew.cwd, env })).toMatchObject({ code: 0 });
  const live = await visit((await startStudio(crew.options())).url);
  await live.getByRole('link', { name: markup }).click();

  for (const page of [live, await visit(pathToFileURL(join(crew.cwd, 'run.html')).href)]) {
    await tab(page, 'Work');
    await dialogue(page).locator('.message:not(.own) p', { hasText: markup }).waitFor();
    for (const name of ['Confidence', 'Changes', 'Checks', 'Proof', 'Work']) {
      await page.getByRole('tab', { name }).click();
      await page.getByRole('tabpanel').filter({ hasText: markup }).waitFor();
      expect(await page.locator('.planted, a[href^="javascript"]').count()).toBe(0);
    }
    await press(page, 'Prompt');
    await page.getByRole('dialog').filter({ hasText: markup }).waitFor();
    expect(await page.title()).toBe('out · Surefoot');
  }
});

test('without the token the page says where to get it', async () => {
  const page = await visit((await startStudio(team({}).options())).origin);
  expect(await page.getByRole('alert').innerText()).toContain('Open the address that surefoot studio printed.');
});

test('a refused key is replaced on the page, and a start that fails behind a closed dialog is told', async () => {
  const { cwd, home, server } = await desk(() => program('Hello'), 'right-key');
  const env = {
    PATH: process.env.PATH,
    SUREFOOT_MODEL: 'openai:m',
    SUREFOOT_BASE_URL: server.url,
    SUREFOOT_CHAIN: 'single',
  };
  const studio = await startStudio({ cwd, home, env: { ...env, OPENAI_API_KEY: 'wrong-key' } });
  const page = await visit(studio.url);
  await press(page, 'New');
  await page.getByLabel('What should be built?').fill(requirement);
  await press(page, 'Start');
  await page.getByLabel('A key for OPENAI_API_KEY').fill('right-key');
  await page.getByRole('button', { name: /^(Start|Resume)$/ }).click();
  await page.locator('.verdict').waitFor();

  await press(page, 'New');
  await page.getByLabel('What should be built?').fill('x**2 + y**2');
  await page.route('**/api/runs', async (route) => {
    await press(page, 'Close');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await route.abort();
  });
  await press(page, 'Start');
  await page.locator('.toast', { hasText: 'does not answer' }).waitFor();
  await press(page, 'New');
  expect(await page.getByLabel('What should be built?').inputValue()).toBe('x**2 + y**2');
});

test('seven tabs on an unfinished run all load, the list keeps its place, and a saved page says that it is early', async () => {
  const crew = team({ '.': heldReply('').line });
  const { url, api } = await startStudio(crew.options());
  const started = await api('/runs', { text: 'Print x**2 + y**2.', out: 'squares', settings: single });
  const { run } = (await started.json()) as { run: string };
  const page = await visit(url);
  await page.getByRole('searchbox').fill('squares');
  await page.keyboard.press('Enter');
  await page.locator('.request', { hasText: 'Print x**2 + y**2.' }).waitFor();
  for (let tabs = 1; tabs < 7; tabs++) {
    const other = await page.context().newPage();
    await other.goto(page.url());
    await other.locator('[aria-busy="true"]').waitFor();
  }
  await page.goBack();
  expect(await page.getByRole('searchbox').inputValue()).toBe('squares');

  const saved = join(crew.cwd, 'early.html');
  writeFileSync(saved, await (await api(`/runs/${run}/page`)).text());
  const early = await visit(pathToFileURL(saved).href);
  await early.getByText('saved before the end').waitFor();
  expect(await early.locator('[data-state="running"]').count()).toBe(0);
});
