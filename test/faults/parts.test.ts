import { expect, test } from 'vitest';
import type { Report } from '../../src/core/result.js';
import { desk } from '../support/desk.js';
import type { Respond } from '../support/openai-server.js';
import { repository } from '../support/repository.js';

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
async function verified(source: string, files: string[], reviews: string[] = []) {
  const team: Respond = ({ messages }) => {
    const prompt = messages.map(({ content }) => content).join('\n');
    if (prompt.includes('<text>')) return `## Behaviours\n- ${parts.join('\n- ')}`;
    if (prompt.includes('These tests fail')) return 'KEEP';
    if (!prompt.includes('to find out')) return reviews.shift() ?? '<INFO> Finished';
    const content = files.shift();
    return content ? `test/bank.test.mjs\n\`\`\`js\n${opening}${content}\n\`\`\`` : '<INFO> None';
  };
  const { dir } = repository({ 'bank.mjs': source });
  const { run, model, server } = await desk(team);
  const { stdout } = await run(['verify', parts.join(' '), '--repo', dir, '--json', ...model]);
  return { ...(JSON.parse(stdout).report as Report), asked: JSON.stringify(server.requests) };
}

const depositing = (amount: number, check: string): string =>
  `test('[2] a deposit of ${amount}', () => { const was = shown(); deposit(${amount}); ${check}; });\n`;
const adds = (amount: number): string => depositing(amount, `assert.equal(shown(), was + ${amount})`);

test('each part of a whole project is confirmed by a fault in its code', async () => {
  const { verdict, checks } = await verified(code, [adds(7)]);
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
