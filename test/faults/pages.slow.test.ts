import { expect, test } from 'vitest';
import type { Report } from '../../src/core/result.js';
import { desk } from '../support/desk.js';
import { lacksBrowser } from '../support/lacking.js';
import type { Respond } from '../support/openai-server.js';
import { repository } from '../support/repository.js';

const page = '<!doctype html><title>Counter</title><output>0</output><script src="count.js"></script>';
const script = (down: string): string => `const shown = document.querySelector('output');
addEventListener('keydown', ({ key }) => {
  if (key === 'w') shown.value = Number(shown.value) + 1;
  if (key === '${down}') shown.value = Number(shown.value) - 1;
});
`;
const tests = `import { expect, test } from '@playwright/test';
for (const [title, key, count] of [['[1] up', 'w', '1'], ['[2] down', 's', '-1']])
  test(title, async ({ page }) => {
    await page.goto('index.html');
    await page.keyboard.press(key);
    expect(await page.locator('output').textContent()).toBe(count);
  });
`;

/** The Tester writes browser tests where it is told to, and stands by them. */
const team: Respond = ({ messages }) => {
  const prompt = messages.map(({ content }) => JSON.stringify(content)).join('\n');
  if (prompt.includes('<text>')) return '## Behaviours\n- W counts up.\n- S counts down.';
  const disputed = /Test (test:.*?down)/.exec(prompt)?.[1];
  if (disputed) return `KEEP ${disputed}: The S key does nothing.`;
  const path = /Write (\S+) to find out/.exec(prompt)?.[1];
  if (!path) return '<INFO> Finished';
  const finish = { name: 'finish', arguments: { summary: 'Test the keys' } };
  return { calls: [{ name: 'write', arguments: { path, content: tests } }, finish] };
};

test.skipIf(await lacksBrowser())(
  "verify presses the keys of somebody else's page, with nothing installed, and finds a dead one",
  async () => {
    const repo = repository({ 'index.html': page, 'count.js': script('x') });
    const before = repo.state();
    const { run, model } = await desk(team);
    const args = ['verify', 'W counts up. S counts down.', '--repo', repo.dir, '--challenge-time', '1s', '--json'];
    const report: Report = JSON.parse((await run([...args, ...model])).stdout).report;

    expect(report.checks.filter(({ kind }) => kind === 'test').map(({ test, status }) => [test, status])).toEqual([
      ['[1] up', 'pass'],
      ['[2] down', 'fail'],
    ]);
    expect(report.checks.at(-1)?.detail).toMatch(/^The Tester says: The S key does nothing\./);
    expect([report.verdict, report.reason]).toEqual(['failed', 'A check fails: The S key does nothing.']);
    expect(report.packages).toEqual([]);
    expect(Object.keys(report.snapshot).sort()).toEqual(
      ['.gitignore', 'app.spec.mjs', 'package.json', 'playwright.config.mjs'].map((name) => `e2e/${name}`),
    );
    expect(repo.state()).toEqual(before);
  },
  180_000,
);

test.skipIf(await lacksBrowser())(
  'a Reviewer, who may run nothing, sees the pages of a server and its redirects',
  async () => {
    const server = `require('node:http')
  .createServer(({ url }, response) => {
    if (url === '/') response.writeHead(303, { location: '/home' }).end();
    else response.setHeader('content-type', 'text/html').end('<h1>' + 6 * 7 + '</h1>');
  })
  .listen(process.env.PORT ?? 3000);
`;
    const { dir } = repository({ 'serve.js': server });
    const heard: unknown[] = [];
    const { run, model } = await desk(({ messages }) => {
      const prompt = JSON.stringify(messages);
      if (prompt.includes('<text>')) return '## Judgements\n- It looks tidy.';
      if (!prompt.includes('You are the Code Reviewer')) return '<INFO> None';
      heard.push(...messages.filter(({ role }) => role === 'tool'));
      return heard.length > 0 ? '<INFO> Finished' : { calls: [{ name: 'browse', arguments: {} }] };
    });
    await run(['verify', 'It looks tidy.', '--repo', dir, ...model]);
    expect(JSON.stringify(heard)).toMatch(/heading \W+42.*GET \S+: 303 to \/home.*\/home: 200/);
  },
  120_000,
);
