import { expect, test } from 'vitest';
import type { RunEvent } from '../../core/events.js';
import type { CheckResult } from '../../core/evidence.js';
import type { Report } from '../../core/result.js';
import type { Snapshot } from '../../core/snapshot.js';
import { defaultRule, graphOf, type Node, nodeValues, runs, shortcutsOf, shortestPath } from './graph.js';
import { readInstruction } from './learn-teacher.js';

const code = (name: string): Snapshot => (name ? { 'main.py': { hash: name, executable: false } } : {});
const nameOf = (node: Node): string => node.code['main.py']?.hash ?? '';
const started = (status: CheckResult['status']): CheckResult[] => [
  { id: 'probe:start', source: 'probe', title: 'The program starts', status, compares: false, detail: '' },
];

function revision(key: string, from: string, to: string): RunEvent {
  return { type: 'revision', key, parent: code(from), snapshot: code(to), paths: ['main.py'], origins: [] };
}

function check(key: string, name: string, status: CheckResult['status']): RunEvent {
  const result = { snapshot: `${name} with its dependency file`, suite: '', results: started(status) };
  return { type: 'check', key, request: '', ms: 0, result };
}

function pathOf(events: RunEvent[], delivered: string): Node[] {
  const snapshot = { ...code(delivered), 'README.md': { hash: 'manual', executable: false } };
  const report = { snapshot, checks: started('pass') } as unknown as Report;
  return shortestPath(graphOf([...events, { type: 'run.finished', report }], (path) => path.endsWith('.py')));
}

test('a worked graph gives the expected shortcuts', () => {
  // nothing -> A -> B -> C -> D, with the loop A -> X -> A and the dead end C -> Y.
  const steps = [
    ['', 'A', 'fail'],
    ['A', 'X', 'fail'],
    ['X', 'A', 'fail'],
    ['A', 'B', 'fail'],
    ['B', 'C', 'pass'],
    ['C', 'Y', 'fail'],
    ['C', 'D', 'pass'],
  ] as const;
  const events = steps.flatMap(([from, to, status], at) => [
    revision(`coding/repeat.${at}/fix`, from, to),
    check(`coding/repeat.${at}/check`, to, status),
  ]);
  const path = pathOf(events, 'D');
  expect(path.map(nameOf)).toEqual(['', 'A', 'B', 'C', 'D']);
  expect(path.map(runs)).toEqual([false, false, false, true, true]);

  // D: closeness to the task (1 + 0.8) / 2 = 0.9. C: 0.8 to the task and (1 + 0.96) / 2 = 0.98 to D, so 0.784 / 0.9.
  const vectors: Record<string, number[]> = { C: [0.6, 0.8], D: [0.8, 0.6] };
  const nodes = path.map((node) => ({ runs: runs(node), vector: vectors[nameOf(node)] ?? [1, 0] }));
  const values = nodeValues(nodes, [1, 0]);
  expect(values).toEqual([0, 0, 0, expect.closeTo(0.8711, 4), 1]);

  const pairs = (rule: Partial<typeof defaultRule>): string[] =>
    shortcutsOf(values, { ...defaultRule, ...rule }).map(({ from, to, gain }) => `${from}-${to} ${gain}`);
  expect(pairs({})).toEqual(['0-4 1', '1-4 1', '2-4 1']);
  expect(pairs({ minGain: 0.8 })).toEqual(['0-3 0.8711', '0-4 1', '1-3 0.8711', '1-4 1', '2-4 1']);
  expect(pairs({ minGain: 0.8, adjacent: true })).toContain('2-3 0.8711');
});

test('a fresh sample follows the one before it, and each check goes to its own sample', () => {
  const events = [
    revision('coding/sample.0/write', '', 'A'),
    revision('coding/sample.1/write', '', 'B'),
    check('coding/sample.0/check', 'A', 'fail'),
    revision('coding/sample.2/write', '', 'C'),
    check('coding/sample.2/check', 'C', 'pass'),
    check('coding/sample.2/check/best', 'A', 'fail'),
  ];
  expect(pathOf(events, 'C').map((node) => [nameOf(node), runs(node)])).toEqual([
    ['', false],
    ['A', false],
    ['B', null],
    ['C', true],
  ]);
  expect(pathOf(events, 'A').map(nameOf)).toEqual(['', 'A']);
  expect(pathOf(events, 'unrelated')).toEqual([]);
});

test('code that was never run is no end of a shortcut', () => {
  expect(runs({ id: '', code: code('A'), checks: started('not-run') })).toBeNull();
  expect(shortcutsOf([0, null, null, 1], defaultRule)).toEqual([{ from: 0, to: 3, gain: 1 }]);
});

test.each([
  ['Use zlib.\n```python\nimport zlib\n```\nPrint it.', false, 'Use zlib. Print it.'],
  ['Use zlib.crc32 here. Then pri', true, 'Use zlib.crc32 here.'],
  ['```python\nimport zl', true, ''],
])('the instruction in %j', (reply, cutOff, instruction) => {
  expect(readInstruction(reply, cutOff)).toBe(instruction);
});
