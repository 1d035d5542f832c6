import { expect, test } from 'vitest';
import { file, team } from '../../../test/support/team.js';

const requirement =
  'main.py takes a whole number as its argument and prints twice that number, but at most 1000.\n\n    $ python main.py 3\n    6\n';
const capped = file(
  'main.py',
  'import sys\nn = int(sys.argv[1])\nif n > 500:\n    print(1000)\nelse:\n    print(n * 2)',
);
const cases = (...pairs: [number, number][]) =>
  pairs.map(([n, out]) => `\`\`\`\n# [1] given ${n}\n$ python3 main.py ${n}\n${out}\n\`\`\`\n`).join('');

test('a branch of a plain task that no test gets to goes back to the Tester', async () => {
  const run = team({
    strengthening: cases([900, 1000]),
    cases: cases([0, 0], [1, 2], [7, 14]),
    write: capped,
    challenge: '1: OPEN\n2: OPEN\n3: OPEN',
  });
  const result = await run.build(requirement);
  expect(run.calls.find(({ key }) => key.includes('strengthening'))?.prompt).toMatch(
    /n > 500:\n {4}print\(1000\)\n```/,
  );
  expect(result.verdict).toBe('passed');
});
