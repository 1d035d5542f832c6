import { expect, test } from 'vitest';
import { file, team } from '../../../../test/support/team.js';
import { withStore } from '../../../run/host.js';
import { handoversOf, wasDelivered } from './handovers.js';

const requirement = 'main.py prints the CRC-32 of its argument.\n\n    $ python main.py a\n    3904355907\n';
const program = (call: string): string =>
  file('main.py', `import sys, zlib\nprint(zlib.${call}(sys.argv[1].encode()))`);

test('a reply that the gate replaced is judged by its own code, and the second reply is not counted', async () => {
  const crew = team({ retry: program('crc32'), write: { text: program('crc'), probability: 0.3 } });
  const { run, verdict } = await crew.build(requirement, {
    settings: { gate: 'calibrated', skip: ['cases', 'testing', 'repair'] },
  });
  expect(verdict).toBe('passed');
  await withStore(crew, async (store) => {
    const events = await store.events(run);
    const handovers = await handoversOf(events, store.blobs);
    expect(handovers).toMatchObject([
      { subtask: 'write', passedNext: false, ask: { result: { text: program('crc') } } },
    ]);
    expect(wasDelivered(handovers[0]!.snapshot!, events)).toBe(false);
  });
});
