import { createRequire } from 'node:module';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { startGitHub } from '../../../test/support/github-server.js';
import { repository } from '../../../test/support/repository.js';
import type { ReviewFinding } from '../../core/result.js';
import { anchor } from './anchors.js';
import { waitAfter } from './client.js';
import { readIssue } from './issue.js';
import { inline, labelled } from './markdown.js';
import { locate } from './place.js';
import { routeReview } from './review-output.js';
import { toSarif } from './sarif.js';

const lines = Array.from({ length: 40 }, (_, at) => `v${at + 1} = 0\n`).join('');
const finding = (line: number, more: Partial<ReviewFinding> = {}): ReviewFinding => ({
  ...{ path: 'a.py', line, inDiff: true, stage: 'code', severity: 'medium', issue: `Line ${line} is wrong.` },
  ...{ thought: '', suggestion: 'Mend it.', confidence: null, probability: null, confirmedBy: null, ...more },
});

async function setUp() {
  const github = await startGitHub();
  const repo = repository({ 'a.py': lines });
  repo.git('remote', 'add', 'origin', github.remote);
  return { github, repo, caller: { cwd: repo.dir, env: github.env } };
}

test('an issue is read with every comment, through a move and both kinds of limit', async () => {
  const { github, caller } = await setUp();
  const comments = Array.from({ length: 205 }, (_, at) => `Remark ${at}.`);
  comments.push(`Seen<!-- unseen --> \`<!-- code -->\` ${github.token}`);
  github.issues.set(1, { title: '', body: null, movedTo: 2 }).set(2, { title: 'It breaks', body: null, comments });
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.floor(Date.now() / 1000)) };
  github.faults.push({ on: /issues\/1/, status: 403, headers: spent });
  github.faults.push({ on: /comments/, status: 429, headers: { 'retry-after': '1' } });
  const { request, url } = await readIssue(await locate(`${github.url}/acme/shop/issues/1#top`, undefined, caller));

  expect(url).toMatch(/issues\/2$/);
  expect(request).toMatch(/^It breaks\n\nComment by a deleted user:/);
  expect(request.match(/Remark \d+/g)).toHaveLength(205);
  expect(request).toMatch(/Seen `<!-- code -->` <token>$/);
});

test('what cannot be read is refused by name', async () => {
  const { github, caller } = await setUp();
  const read = async (reference: string, env = {}) =>
    readIssue(await locate(reference, undefined, { ...caller, env: { ...caller.env, ...env } }));
  github.issues.set(2, { title: '', body: null, deleted: true });
  github.pulls.push({ number: 3, title: 'P', body: null, head: 'x', base: 'main', state: 'open' });
  await expect(read('1')).rejects.toMatchObject({ hint: expect.stringContaining('no access') });
  await expect(read('#2')).rejects.toMatchObject({ hint: expect.stringContaining('deleted') });
  await expect(read('acme/shop#3')).rejects.toThrow('is a pull request');
  await expect(read('acme/other#3')).rejects.toThrow('has no remote for acme/other');
  await expect(read('three')).rejects.toThrow('names no issue');
  await expect(read('2', { GITHUB_TOKEN: 'wrong' })).rejects.toThrow('401');
  const other = await startGitHub();
  await expect(read(`${other.url}/acme/shop/issues/1`)).rejects.toThrow('is not');
  github.issues.set(4, { title: 'T', body: null });
  github.faults.push({ on: /comments/, status: 200, body: [], headers: { link: `<${other.url}/x>; rel="next"` } });
  await expect(read('4')).rejects.toThrow('not its API');
  expect(other.requests).toEqual([]);
  github.faults.push({ on: /./, status: 403, headers: { 'retry-after': '3000' } });
  await expect(read('4')).rejects.toMatchObject({ kind: 'transient', hint: 'Try again in 3000 s.' });
});

test('a limit without headers waits a minute and backs off; a refusal or a lost write is not repeated', () => {
  const secondary = { status: 403, message: 'You have exceeded a secondary rate limit' };
  expect([waitAfter(secondary, 'POST', 0), waitAfter({ status: 429 }, 'GET', 1)]).toEqual([60_000, 120_000]);
  expect([waitAfter({ status: 403 }, 'GET', 0), waitAfter({ status: 502 }, 'POST', 0)]).toEqual([null, null]);
});

test('a review puts each finding where GitHub takes it, once', async () => {
  const { github, repo, caller } = await setUp();
  repo.git('push', '-q', github.bare, 'main');
  repo.commit({ 'a.py': lines.replace('v20 = 0', 'v20 = 1') });
  repo.git('push', '-q', github.bare, 'HEAD:refs/pull/5/head');
  github.pulls.push({ number: 5, title: 'Set v20', body: null, head: 'refs/pull/5/head', base: 'main', state: 'open' });
  const clone = repository({}, false);
  clone.git('clone', '-q', '--depth=1', `file://${github.bare}`, '.');
  clone.git('remote', 'set-url', 'origin', github.remote);
  const route = await routeReview({ pr: '5', post: true, repo: clone.dir }, caller);
  const send = (...findings: ReviewFinding[]) => route.send({ findings, unread: [] });
  expect(clone.git('diff', '--name-only', route.input.range!)).toBe('a.py\n');

  await send(finding(23), finding(24));
  expect(github.reviews).toMatchObject([{ comments: [{ line: 23 }], body: expect.stringContaining('Line 24 is') }]);
  // A stranger's copy of the marker silences nothing, and ours is found on the second page.
  const [{ fingerprint } = { fingerprint: '' }] = await anchor([finding(20)], repo.dir, 'HEAD');
  const forged = {
    ...github.reviews[0]!,
    body: `x\n<!-- surefoot-review ${fingerprint} -->`,
    user: { login: 'eve', type: 'User' },
  };
  github.reviews.unshift(...Array(100).fill(forged));
  expect((await send(finding(23, { issue: 'In other words.' }), finding(24))).githubReview?.created).toBe(false);
  github.faults.push({ on: /POST.*reviews/, status: 422 });
  await send(finding(20), finding(23));
  expect(github.reviews.slice(101)).toMatchObject([
    { comments: [], body: expect.stringMatching(/earlier: 1.*Line 20 is/s) },
  ]);

  await send(...Array.from({ length: 16 }, (_, at) => finding(at + 1, { issue: '<'.repeat(2000) })));
  expect(github.reviews.at(-1)?.body).toMatch(/more did not fit/);
  await (await routeReview({ pr: '5', uploadSarif: true }, caller)).send({ findings: [finding(20)], unread: [] });
  expect(github.uploads).toMatchObject([{ ref: 'refs/pull/5/head', polls: 2, log: { runs: [{ results: [{}] }] } }]);
});

test("a model's text makes no markup and mentions nobody", () => {
  const markdown = new MarkdownIt({ html: true, linkify: true });
  const pieces = [
    '@ada',
    '#1',
    '`',
    '```',
    '\n',
    '\r',
    ' ',
    '\\',
    '<b>',
    '<!--',
    '![a](b)',
    '**',
    '&#64;x',
    'https://a.example',
    '~~~',
    '- ',
    '1. ',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      const html = markdown.render(`${labelled('L', parts.join(''))}\n\nx${inline(parts.join(''))}\n\nEnd`);
      const outside = html.replace(/<pre>.*?<\/pre>|<code>.*?<\/code>|<\/?p>|<strong>L<\/strong>/gs, '');
      expect(outside).not.toMatch(/<|@\w|(?<!&amp;)#\d|:\/\//);
      expect(html).toMatch(/<p>End<\/p>\n$/);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('SARIF meets its schema and what code scanning requires', async () => {
  const load = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
  const Ajv = load('ajv');
  const ajv = new Ajv({ schemaId: 'auto', validateSchema: false, format: 'full' });
  const valid = ajv.compile(load('./schemas/sarif-2.1.0-rtm.5.json'));
  const repo = repository({ 'lib/é b#.py': 'x = 1\r\nlonger = 2\r\n' });
  const confirmedBy = { id: 'c', title: 'A test', detail: '' };
  const findings = [finding(2, { path: 'é b#.py', issue: '[a](1) {0}' }), finding(0, { stage: 'check', confirmedBy })];
  const log = toSarif(await anchor(findings, `${repo.dir}/lib`), ['.env']);

  expect([valid(log), valid.errors, valid(toSarif([])), valid({ ...log, runs: [{}] })]).toEqual([
    true,
    null,
    true,
    false,
  ]);
  const [first, second] = log.runs[0]!.results!;
  expect(first?.locations?.[0]?.physicalLocation).toEqual({
    artifactLocation: { uri: 'lib/%C3%A9%20b%23.py' },
    region: { startLine: 2, startColumn: 1, endLine: 2, endColumn: 11 },
  });
  expect(first?.message.text).toContain('\\[a\\](1) {{0}}');
  expect(second).toMatchObject({ level: 'error', ruleId: log.runs[0]?.tool.driver.rules?.[1]?.id });
  repo.commit({ 'lib/é b#.py': '\n\nx = 1\nlonger = 2\n' });
  const moved = toSarif(await anchor([finding(4, { path: 'lib/é b#.py' })], repo.dir, 'HEAD~1..'));
  expect(moved.runs[0]?.results?.[0]?.partialFingerprints).toEqual(first?.partialFingerprints);
});
