import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../../../test/support/cli.js';
import { scratch } from '../../../../test/support/command.js';
import { shippedProfiles } from '../../../papers/gate/calibration/profiles.js';

test('a profile of a removed estimator is imported, listed, exported and forgotten as it is', async () => {
  const cwd = scratch();
  const calibrate = async (...args: string[]) =>
    JSON.parse((await runCli(['calibrate', '--json', ...args], { cwd, env: { SUREFOOT_HOME: cwd } })).stdout);
  const profiles = [{ ...(await shippedProfiles())[0], estimator: 'mean-prob-code' }];
  writeFileSync(join(cwd, 'old.json'), JSON.stringify(profiles));

  await calibrate('--import', 'old.json');
  expect(await calibrate('--list')).toMatchObject({ profiles });
  await calibrate('--export', 'again.json');
  expect(JSON.parse(readFileSync(join(cwd, 'again.json'), 'utf8'))).toEqual(profiles);
  expect(await calibrate('--forget', '--estimator', 'mean-prob-code')).toEqual({ profiles });
});
