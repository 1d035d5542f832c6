import { expect, test } from 'vitest';
import { cases, doubler, doubling } from '../../../test/support/doubler.js';
import { team } from '../../../test/support/team.js';
import { SurefootError } from '../../core/error.js';

test('a window that the server corrected in an earlier step makes resume pay for nothing twice', async () => {
  const fail = (error: Error) => () => Promise.reject(error);
  const run = team({
    cases: [fail(new SurefootError('overflow', 'Too long.', { window: 4096 })), cases],
    'write/turn.0': 'I would use a loop.',
    'write/turn.1': [fail(new SurefootError('provider', 'The quota is spent.')), doubler],
  });
  const stopped = await run.build(doubling);
  expect((await run.resume(stopped.run)).verdict).toBe('passed');
  expect(run.keys().filter((key) => key.includes('write/turn.0'))).toHaveLength(1);
});
