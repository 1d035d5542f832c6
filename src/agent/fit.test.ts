import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countTokens } from '../../test/support/team.js';
import { loadChain } from '../chain/load.js';
import type { RunEvent } from '../core/events.js';
import type { Dialogue, Turn } from './dialogue.js';
import { fit } from './fit.js';

const { phrases } = loadChain('chatdev', '.');
const role = { id: 'programmer', title: 'Programmer', prompt: 'You write code.' };
const source = (name: string, functions: number) =>
  Array.from(
    { length: functions },
    (_, n) => `def ${name}_${n}(value):\n    total = value * ${n}\n    return total + len("${name} body ${n}")\n`,
  ).join('\n');

async function fitted(
  window: number,
  files: Record<string, string>,
  more: { plan?: string; line?: number; turns?: Turn[] } = {},
) {
  const events: RunEvent[] = [];
  const effects = {
    profile: () => ({ window, outputLimit: 4096 }),
    count: async (_role: string, messages: { content: string }[]) => countTokens(messages),
    emit: async (event: RunEvent) => void events.push(event),
    ask: async () => ({ text: 'the plan in short' }),
  };
  const dialogue = {
    ...{ key: 'step', effects, phrases, instructor: role, assistant: role, protocol: 'deliver', replyTokens: 1000 },
    prompt: '{{requirement}}\n{{plan}}\n{{code}}',
    memory: {
      fixed: { requirement: 'THE REQUIREMENT' },
      notes: { plan: more.plan ?? 'a plan' },
      reports: {},
      files: new Map(Object.entries(files)),
      focus: [{ path: 'a.py', line: more.line }],
    },
  } as unknown as Dialogue;
  const result = await fit(dialogue, 'assistant', role, 'step/turn.0', more.turns ?? []);
  return { ...result, events, prompt: result.messages.map(({ content }) => content).join('\n') };
}

test('what fits is left whole', async () => {
  const { prompt, unseen, events } = await fitted(4096, { 'a.py': source('a', 3), 'b.py': source('b', 3) });
  expect(prompt).toContain('b body 2');
  expect([unseen.size, events]).toEqual([0, []]);
});

test('other files shrink to their interfaces first, unless the dialogue asks for one', async () => {
  const files = { 'a.py': source('a', 80), 'b.py': source('b', 80) };
  const { prompt, unseen, events } = await fitted(4096, files);
  expect(prompt).toContain('a body 79');
  expect(prompt).toContain('def b_79(value)');
  expect([...unseen]).toEqual(['b.py']);
  expect(events).toMatchObject([{ type: 'context.fitted', reductions: ['b.py: interface only'] }]);

  const turns: Turn[] = [
    { party: 'assistant', text: '<ASK> May I see b.py?' },
    { party: 'instructor', text: 'Yes.' },
  ];
  expect([...(await fitted(4096, files, { turns })).unseen]).toEqual(['a.py']);
});

test('40 KB of code in a 4,096-token window shows the failing line, and asks for edits', async () => {
  const big = source('a', 520);
  expect(big.length).toBeGreaterThan(40_000);
  const { prompt, room } = await fitted(4096, { 'a.py': big }, { line: 1603 });
  expect(prompt).toContain('a body 400');
  expect(prompt).toContain('<<<<<<< SEARCH');
  expect(room).toBeGreaterThanOrEqual(1000);
});

test('long-term memory that outgrows the window is compressed, and the journal says so', async () => {
  const { prompt, events } = await fitted(4096, { 'a.py': source('a', 3) }, { plan: 'a long plan. '.repeat(2000) });
  expect(prompt).toContain('the plan in short');
  expect(events[0]).toMatchObject({ type: 'memory.compressed', note: 'plan', fromChars: 26_000 });
});

test('a window too small for the bare instruction is an error, not a silent cut', async () => {
  await expect(fitted(200, {})).rejects.toMatchObject({ kind: 'overflow' });
});

test('any prompt keeps the requirement, alternates its sides and leaves room to reply', async () => {
  const sizes = fc.array(fc.integer({ min: 0, max: 150 }), { minLength: 1, maxLength: 6 });
  const rounds = fc.array(fc.integer({ min: 0, max: 9000 }), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1500, max: 16_000 }), sizes, rounds, async (window, functions, lengths) => {
      const files = Object.fromEntries(functions.map((count, index) => [`${'abcdef'[index]}.py`, source('f', count)]));
      const turns = lengths.flatMap((length): Turn[] => [
        { party: 'assistant', text: 'x'.repeat(length) },
        { party: 'instructor', text: 'Again.' },
      ]);
      const { messages, room, prompt } = await fitted(window, files, { turns });
      expect(prompt).toContain('THE REQUIREMENT');
      expect(room).toBeGreaterThanOrEqual(600);
      expect(countTokens(messages) + room).toBeLessThanOrEqual(window);
      expect(messages.map((message) => message.role).join()).toMatch(/^system,user(,assistant,user)*$/);
    }),
    { seed: 7, numRuns: 40 },
  );
});
