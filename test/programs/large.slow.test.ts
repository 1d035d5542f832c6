import { expect, test } from 'vitest';
import { type Call, countTokens, file, team } from '../support/team.js';
import { goods, planOf, requirement, shop } from './shop.js';
import { approval, follow, none, plant, reportOf, writes } from './support.js';

const profile = { window: 8000, outputLimit: 4000 };
const [drums, flutes] = ['shop/goods/drums.py', 'shop/goods/flutes.py'];

function expectEveryCallFits(calls: Call[]): void {
  for (const { key, request } of calls)
    expect(countTokens(request.messages) + request.maxTokens, key).toBeLessThanOrEqual(profile.window);
}

const asked = ({ prompt }: Call): string => /^Write (\S+) in Python/m.exec(prompt)?.[1] ?? '';

test.each([
  ['a short plan', 'Prices are whole cents.'],
  ['a long plan', 'Prices are whole cents, and every region keeps a function of its own. '.repeat(90)],
])('fifteen files are planned, written, repaired and reviewed in 8,000 tokens, with %s', async (name, decisions) => {
  // The example shows the first fault, with no traceback to point at it. Only the review finds the second.
  const written = plant(plant(shop, drums, 'quantity * 102', 'quantity + 102'), flutes, 'percent=10', 'percent=50');
  const run = team(
    writes(shop, {
      '^design/plan/': planOf(decisions),
      '^memory/': 'Prices are whole cents.',
      '/write/': (call) => file(asked(call), written[asked(call)] ?? ''),
      '/fix/': file(drums, shop[drums]!),
      '/review/': ({ prompt }) =>
        prompt.includes('percent=50') ? `- ${flutes}:13: the discount must be a tenth.` : approval,
      '/revise/': file(flutes, shop[flutes]!),
    }),
    profile,
  );
  const result = await run.build(requirement);
  // Its one example leaves most of the functions untried.
  const report = reportOf(result, 'unproven');
  expect(report.checks.filter(({ status }) => status !== 'pass')).toEqual([]);
  const callsTo = (step: string): Call[] => run.calls.filter(({ key }) => key.includes(`/${step}/`));

  expect(Object.keys(shop)).toHaveLength(15);
  expect(countTokens(Object.values(shop).map((content) => ({ content })))).toBeGreaterThan(profile.window);
  expectEveryCallFits(run.calls);
  expect(callsTo('write').map(asked)).toEqual(Object.keys(shop));
  const forOrders = callsTo('write').find((call) => asked(call) === 'shop/orders.py')?.prompt;
  for (const signature of ['def discounted(cents, percent)', 'def apples_north(quantity)', 'def inks_forest(quantity)'])
    expect(forOrders).toContain(signature);
  expect(callsTo('fix').map(({ prompt }) => prompt.includes(written[drums]!.trim()))).toEqual([true]);
  expect(callsTo('revise').map(({ prompt }) => prompt.includes(written[flutes]!.trim()))).toEqual([true]);
  for (const [path, text] of Object.entries(shop)) {
    expect(run.read(path)).toBe(text);
    const reviewed = callsTo('review').some(({ prompt }) => prompt.includes(text.trim()));
    expect(reviewed, `${path} was reviewed whole`).toBe(true);
  }
  const compressed = await run.events(result.run, 'memory.compressed');
  expect([...new Set(compressed.map(({ note }) => note))]).toEqual(name === 'a long plan' ? ['plan'] : []);
  expect(await follow(report, run.out)).toContain('Ran 2 tests');
});

test('a file too large to rewrite is repaired by an edit block', async () => {
  const zones = Array.from({ length: 32 }, (_, at) => `zone${at}`);
  const right = `import sys\n${goods('tea', zones).replace(/^from .*/, '')}\n\n${shop['shop/money.py']}\n
if len(sys.argv) > 1:
    print(tea_zone20(int(sys.argv[1])))
`;
  const wrong = right.replace('quantity * 120', 'quantity * "120" + 0');
  const edit =
    '<<<<<<< SEARCH\n    subtotal = quantity * "120" + 0\n=======\n    subtotal = quantity * 120\n>>>>>>> REPLACE';
  const run = team(writes({ 'main.py': wrong }, { '/cases/': none, '/fix/': file('main.py', edit) }), profile);
  reportOf(
    await run.build('Print the price of the given quantity of tea.\n\n```\n$ python main.py 2\n240\n```'),
    'unproven',
  );

  const fixes = run.calls.filter(({ key }) => key.includes('/fix/'));
  expect(fixes).toHaveLength(1);
  expect(fixes[0]?.prompt).toContain('<<<<<<< SEARCH');
  expect(run.read('main.py')).toBe(right);
  expectEveryCallFits(run.calls);
});
