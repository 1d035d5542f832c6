import { expect, test } from 'vitest';
import { file, team } from '../../../../test/support/team.js';
import { showRun } from '../../../run/inspect.js';
import { analyseCommunication } from './index.js';

test("a whole run's journal gives its findings and its flow of errors", async () => {
  const { build, home } = team({
    modality: '<INFO> A command',
    technology: '<INFO> Python',
    writing: file('main.py', 'print(math.pi / 0)'),
    comment: ['The math module is never imported.', '<INFO> Finished'],
    'review/.*modification': file('main.py', 'import math\nprint(math.pi / 0)'),
    diagnosis: 'It fails with an error, since it divides by zero.',
    modification: file('main.py', 'import math\nprint(math.pi)'),
    environment: file('requirements.txt', '# none'),
    manual: file('manual.md', 'Run it.'),
  });
  const { run, usage } = await build('Print pi.', { settings: { chain: 'chatdev' } });
  expect(analyseCommunication((await showRun(run, { home })).events)).toMatchObject({
    utterances: usage.calls,
    reviews: { 1: { 'missing import': 1 }, 2: { approved: 1 } },
    flow: { NameError: { ZeroDivisionError: 1 }, ZeroDivisionError: { 'no error': 1 } },
  });
});
