import '../papers/index.js';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadChain, shippedChains } from './load.js';

const dir = mkdtempSync(join(tmpdir(), 'surefoot-chain-'));
afterAll(() => rmSync(dir, { recursive: true }));

const write = '{ kind: write, assistant: programmer, prompt: "{{requirement}}" }';
const chainOf = (...steps: string[]) =>
  `phases:\n  - name: coding\n    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}`;

function load(text: string | Buffer) {
  writeFileSync(join(dir, 'chain.yaml'), text);
  return loadChain('chain.yaml', dir);
}

test.each(shippedChains())('%s loads, with no prompt file left to read and the seven roles', (name) => {
  const chain = loadChain(name, dir);
  expect(chain.name).toBe(name);
  expect(JSON.stringify(chain)).not.toContain('{{>');
  expect(Object.keys(chain.roles)).toEqual(
    expect.arrayContaining(['ceo', 'cpo', 'cto', 'programmer', 'reviewer', 'tester', 'designer']),
  );
});

test('a BOM and CRLF change nothing', () => {
  const clean = `${chainOf(write)}constraints: |\n  one\n  two\n`;
  expect(load(`\uFEFF${clean.replaceAll('\n', '\r\n')}`)).toEqual(load(clean));
});

test('a misspelt chain names the nearest', () => {
  expect(() => loadChain('chatdv', dir)).toThrow(
    expect.objectContaining({ hint: expect.stringContaining('"chatdev"') }),
  );
});

const nested = (depth: number): string =>
  depth === 0 ? write : `{ kind: repeat, times: 1, steps: [${nested(depth - 1)}] }`;

test.each([
  [chainOf(write.replace('write', 'wirte')), /"wirte".*"write"/],
  [chainOf(write.replace('prompt', 'promt')), /"promt".*"prompt"/],
  [chainOf(write.replace('programmer', 'programer')), /"programer".*"programmer"/],
  [chainOf(write.replace('requirement', 'requirment')), /"requirment".*"requirement"/],
  [chainOf(write.replace('{{requirement}}', '{{#code}}')), /does not parse/],
  [chainOf(write.replace('{{requirement}}', '{{> gone.md}}')), /no prompt file.*gone\.md/],
  [chainOf(write.replace('{{requirement}}', '{{> chain.yaml}}')), /nest more than 8/],
  [chainOf(write.replace('{ ', '{ unless: chekcs-pass, ')), /"chekcs-pass".*"checks-pass"/],
  [chainOf(write.replace('{ ', '{ timeout: 30, ')), /with its unit/],
  [chainOf(write.replace('{ ', '{ clarify: true, ')), /needs an instructor/],
  [chainOf(write.replace('{ ', '{ name: a, '), write.replace('{ ', '{ name: a, ')), /"a" names two/],
  [chainOf(`{ kind: sample, times: 2, steps: [${write}] }`), /compared by their checks/],
  [chainOf('{ kind: check }'), /No step writes/],
  [chainOf(nested(9)), /nest more than 8/],
  [`format: 2\n${chainOf(write)}`, /newer Surefoot/],
  ['phases: [', /line 1/],
  ['', /phases/],
])('mistake %# is named', (text, message) => {
  expect(() => load(text)).toThrow(expect.objectContaining({ kind: 'usage', message: expect.stringMatching(message) }));
});

test('steps may nest up to the limit', () => {
  expect(load(chainOf(nested(7))).phases).toHaveLength(1);
});
