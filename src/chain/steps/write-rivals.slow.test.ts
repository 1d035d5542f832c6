import { expect, test } from 'vitest';
import { repository } from '../../../test/support/repository.js';
import { team } from '../../../test/support/team.js';
import { change } from '../../run/start/change.js';

const requirement = 'main.py prints the middle one of its arguments by size.\n\n    $ python main.py 1 2 3\n    2\n';
const weak = { strength: 'weak', prefill: true } as const;
const reading = 'numbers = sys.argv[1:]\n';
const hesitant = {
  text: `${reading}print(numbers[1])\n\`\`\``,
  probability: (word: string) => (word === 'numbers' ? 0.4 : 1),
  nearly: { numbers: 'sorted' },
};
const sorting = '(numbers)[1])\n```';
const goingOn = ({ request }: { request: { prefill?: string } }) =>
  request.prefill?.endsWith('print(sorted') ? sorting : ' = ?\n```';

test('the model goes on from its second choice, and the answer to the question delivers that program', async () => {
  const run = team({ rivals: goingOn, write: hesitant }, weak);
  const { verdict, report } = await run.build(requirement);
  const asked = run.calls.find(({ request }) => request.prefill?.endsWith('print(sorted'));
  expect(asked?.request.prefill).toBe(`\`\`\`python\nimport sys\n${reading}print(sorted`);
  expect(asked?.prompt).toBe(run.calls[0]?.prompt);
  expect(run.read('main.py')).toContain('print(numbers[1])');
  expect([verdict, report?.questions?.length]).toEqual(['unproven', 1]);

  const attended = team({ rivals: goingOn, write: hesitant }, weak);
  const paused = await attended.build(requirement, {
    settings: { interactive: true, skip: ['design-approval', 'acceptance'] },
  });
  await attended.resume(paused.run, { feedback: '2' });
  expect(attended.read('main.py')).toContain('print(sorted(numbers)[1])');
});

test.each([
  ['fails the example', '(numbers))\n```'],
  ['prints the same', '([numbers[1]])[0])\n```'],
  ['never ends its file', '(numbers'],
])('a rival that %s changes nothing', async (_how, rivals) => {
  const run = team({ rivals, write: hesitant }, weak);
  expect((await run.build(requirement)).verdict).toBe('passed');
  expect(run.keys().join()).toContain('rivals');
});

test('a model that was sure, or whose reply cannot be begun, is not asked', async () => {
  const sure = team({ write: { ...hesitant, probability: 1 } }, weak);
  await sure.build(requirement);
  const whole = { ...hesitant, text: `\`\`\`python\nimport sys\n${hesitant.text}` };
  const hosted = team({ write: whole }, { ...weak, prefill: false });
  await hosted.build(requirement);
  expect([sure.calls.length, hosted.calls.length]).toEqual([3, 3]);
});

test('a change has rivals too', async () => {
  const repo = repository({
    'main.py': `import sys\n${reading}print(numbers[0])\n`,
    'util.py': 'def size(x):\n    return len(x)\n',
  });
  const run = team(
    { rivals: goingOn, coding: { ...hesitant, text: `main.py\n\`\`\`python\nimport sys\n${hesitant.text}` } },
    weak,
  );
  const { verdict, report } = await change(requirement, { ...run.options(), repo: repo.dir });
  expect([verdict, report?.questions?.[0]?.fault]).toEqual(['unproven', 'another version of the program']);
});
