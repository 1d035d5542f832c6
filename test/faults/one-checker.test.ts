import { expect, test } from 'vitest';
import { desk } from '../support/desk.js';
import { lacksBrowser } from '../support/lacking.js';
import { edit, repository } from '../support/repository.js';

async function changed(files: Record<string, string>, reply: string) {
  const { run, model } = await desk(() => reply);
  const args = ['change', 'Show the count.', '--repo', repository(files).dir, '--chain', 'change-single'];
  const { code, stdout } = await run([...args, ...model, '--json']);
  const { report } = JSON.parse(stdout);
  return { code, verdict: report.verdict, start: report.checks.find(({ kind }: { kind: string }) => kind === 'start') };
}

test.skipIf(await lacksBrowser())('a change to a page fails by a new error on loading, not by an old one', async () => {
  const page = {
    'index.html': '<!DOCTYPE html>\n<p id="count"></p>\n<img src="gone.png">\n<script src="app.js"></script>\n',
    'app.js': 'const count = 0;\n',
  };
  const showing = (id: string) =>
    edit('app.js', 'const count = 0;', `document.getElementById('${id}').textContent = 0;`);
  expect(await changed(page, showing('total'))).toMatchObject({
    code: 1,
    verdict: 'failed',
    start: { detail: expect.stringMatching(/On loading: TypeError.*app\.js:1/) },
  });
  expect(await changed(page, showing('count'))).toMatchObject({ code: 0, verdict: 'unproven' });
});

test.each([
  ['latin1', 'price = (', 'fail'],
  ['latin1', 'price = "th\xe9"', 'pass'],
  ['utf16le', 'price = (', 'not-run'],
] as const)('a source file in %s with %j is checked, or is not said to parse', async (encoding, line, status) => {
  const saved = (text: string) =>
    Buffer.from(`${encoding === 'latin1' ? '# coding: latin-1' : '\ufeff'}\n# caf\xe9\n${text}\n`, encoding);
  const repo = repository({ 'menu.py': saved('price = 1') });
  repo.commit({ 'menu.py': saved(line) });
  const { run, model } = await desk(() => '<INFO> Finished');
  const { stdout } = await run(['review', 'HEAD~1..HEAD', '--repo', repo.dir, ...model, '--json']);
  const statuses = JSON.parse(stdout).report.checks.map((check: { status: string }) => check.status);
  expect(statuses.find((one: string) => one !== 'pass') ?? 'pass').toBe(status);
});
