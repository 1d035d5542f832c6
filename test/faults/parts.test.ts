import { expect, test } from 'vitest';
import { styleFor } from '../../src/apps/cli/view/style.js';
import { summaryText } from '../../src/apps/cli/view/summary.js';
import type { Report } from '../../src/core/result.js';
import { verify } from '../../src/run/start/verify.js';
import { capture } from '../support/cli.js';
import { desk } from '../support/desk.js';
import type { Respond } from '../support/openai-server.js';
import { repository } from '../support/repository.js';
import { file, team } from '../support/team.js';

const code = `let balance = 500;
export function shown() {
  return balance;
}
export function deposit(amount) {
  balance += amount;
}
`;
const opening = `import assert from 'node:assert/strict';
import test from 'node:test';
import { deposit, shown } from '../bank.mjs';
test('[1] the balance starts at 500', () => assert.equal(shown(), 500));
`;
const parts = ['The balance starts at 500.', 'A deposit adds to it.'];

/** `reviews` are the Reviewer's replies in turn, and `files` the Tester's. */
async function verified(source: string, files: string[], reviews: string[] = [], more = {}) {
  const team: Respond = ({ messages }) => {
    const prompt = messages.map(({ content }) => content).join('\n');
    if (prompt.includes('<text>')) return `## Behaviours\n- ${parts.join('\n- ')}`;
    if (prompt.includes('These tests fail')) return 'KEEP';
    if (!prompt.includes('to find out')) return reviews.shift() ?? '<INFO> Finished';
    const content = files.shift();
    return content ? `test/bank.test.mjs\n\`\`\`js\n${opening}${content}\n\`\`\`` : '<INFO> None';
  };
  const { dir } = repository({ 'bank.mjs': source, ...more });
  const { run, model, server } = await desk(team);
  const { stdout } = await run(['verify', parts.join(' '), '--repo', dir, '--json', ...model]);
  return { ...(JSON.parse(stdout).report as Report), asked: JSON.stringify(server.requests) };
}

const depositing = (amount: number, check: string): string =>
  `test('[2] a deposit of ${amount}', () => { const was = shown(); deposit(${amount}); ${check}; });\n`;
const adds = (amount: number): string => depositing(amount, `assert.equal(shown(), was + ${amount})`);

test('each part of a whole project is confirmed by a fault in its code, though its own suite is empty', async () => {
  const manifest = { 'package.json': '{ "scripts": { "test": "node --test" } }' };
  const { verdict, checks } = await verified(code, [adds(7)], [], manifest);
  expect(verdict).toBe('passed');
  expect(checks.flatMap(({ caught }) => caught?.path ?? [])).toEqual(['bank.mjs', 'bank.mjs']);
});

test('a test that fails only when an earlier one is left out confirms nothing', async () => {
  const file = `let ran = false;\ntest('sets up', () => { ran = true; });\n${depositing(7, 'assert.ok(ran)')}`;
  const { verdict, parts } = await verified(code, [file]);
  expect([verdict, ...parts.map(({ status }) => status)]).toEqual(['unproven', 'confirmed', 'untested']);
});

test("the Reviewer's finding goes to the Tester, whose test then fails the program", async () => {
  const capped = code.replace('+= amount', '+= Math.min(amount, 99)');
  const finding = '- bank.mjs, deposit: large amounts are cut.';
  const { verdict, asked } = await verified(capped, [adds(7), adds(7) + adds(100)], [finding]);
  expect(asked).toMatch(/Reviewer suspects[^"]*large amounts are cut/);
  expect(verdict).toBe('failed');
});

const shop = `const items = [];
export function add(item) {
  if (item !== undefined) items.push(item);
}
export function all() {
  return items.slice();
}
export function size() {
  return items.length;
}
`;
const reversed = (body: string): string => `export function reversed() {\n  ${body}\n}\n`;
const shopParts = ['Items can be added.', 'It tells its size.', 'It can be reversed.'];
const shopTests = (third: string): string => `import assert from 'node:assert/strict';
import test from 'node:test';
import * as shop from '../shop.mjs';
test('[1] items are kept', () => { shop.add('a'); assert.equal(shop.all().at(-1), 'a'); });
test('[2] the size grows', () => { shop.add('b'); assert.equal(shop.size(), shop.all().indexOf('b') + 1); assert.ok(shop.size()); });
test('[3] it is reversed', () => { shop.add('c'); ${third} });
`;
const looksPast = "shop.reversed?.(); assert.ok(shop.all().includes('c'));";

test.each([
  ['whose code is wrong', reversed('return all();'), looksPast, '<INFO> Finished', 'untested'],
  ['that nobody has seen', '', looksPast, 'Hm.', 'untested'],
  [
    'that is right',
    reversed('return all().reverse();'),
    "assert.equal(shop.reversed()?.[0], 'c');",
    '<INFO> Finished',
    'confirmed',
  ],
])('a fault that all parts share does not stand for a part %s', async (_which, more, third, review, status) => {
  const crew = team({
    '/spec/': `## Behaviours\n- ${shopParts.join('\n- ')}`,
    '/tests/': [file('test/shop.test.mjs', shopTests(third)), '<INFO> None'],
    inspection: review,
  });
  const { dir } = repository({ 'shop.mjs': shop + more });
  const { report } = await verify({ ...crew.options(), repo: dir, requirement: shopParts.join(' ') });
  expect(report?.parts.map((part) => part.status)).toEqual(['confirmed', 'confirmed', status]);
});

test('nor does it where the checks are transcripts', async () => {
  const program = `import sys
words = sys.argv[2:]
words = [word.strip() for word in words]
if sys.argv[1] == "first":
    print(words[0])
if sys.argv[1] == "last":
    print(words[-1])
`;
  const shouting = 'if "--shout" in words:\n    words.remove("--shout")\n';
  const asked = ['It prints the first word.', 'It prints the last word.', 'With --shout it prints capitals.'];
  const cases = [
    ['1', 'first a b', 'a'],
    ['2', 'last a b', 'b'],
    ['3', 'last --shout 1 2', '2'],
  ].map(([part, args, out]) => `\`\`\`\n# [${part}] ${args}\n$ python3 main.py ${args}\n${out}\n\`\`\``);
  const crew = team({
    '/spec/': `## Behaviours\n- ${asked.join('\n- ')}`,
    '/tests/': [cases.join('\n'), '<INFO> None'],
    inspection: '<INFO> Finished',
    challenge: '1 OPEN\n2 OPEN\n3 OPEN',
  });
  const { dir } = repository({ 'main.py': program.replace('if sys', `${shouting}if sys`) });
  const { report } = await verify({ ...crew.options(), repo: dir, requirement: asked.join(' ') });
  expect(report?.parts.map((part) => part.status)).toEqual(['confirmed', 'confirmed', 'untested']);
});

test('the user and the Reviewer hear what the Tester could not test, and the Reviewer what it withdrew', async () => {
  const tests = `${opening}${adds(7)}${depositing(0, 'assert.equal(shown(), -1)')}`;
  const crew = team({
    '/spec/': `## Behaviours\n- ${parts.join('\n- ')}`,
    '/tests/': `${file('test/bank.test.mjs', tests)}\nAll pass.\nNot tested: a restart, since nothing is stored.`,
    dispute: 'WITHDRAW test:test/bank.test.mjs::[2] a deposit of 0: Nothing is said of zero.',
    inspection: '<INFO> Finished',
  });
  const { dir } = repository({ 'bank.mjs': code });
  const result = await verify({ ...crew.options(), repo: dir, requirement: parts.join(' ') });
  expect(crew.calls.find(({ key }) => key.includes('inspection'))?.prompt).toMatch(
    /a deposit of 0 failed, and the Tester withdrew it: Nothing is said of zero.\n.*could not test: a restart/,
  );
  expect(summaryText(result, { cwd: dir, env: {} }, styleFor(capture(), {}))).toMatch(
    /The Tester could not test\n.* a restart, since nothing is stored/,
  );
});
