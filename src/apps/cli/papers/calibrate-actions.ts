import { resolve } from 'node:path';
import { SurefootError } from '../../../core/error.js';
import type { Store } from '../../../journal/store.js';
import type { Profile } from '../../../papers/gate/calibration/profile.js';
import {
  readProfiles,
  removeProfiles,
  saveProfiles,
  shippedProfiles,
  storedProfiles,
  writeProfiles,
} from '../../../papers/gate/calibration/profiles.js';
import { estimatorNamed } from '../../../papers/gate/estimator-names.js';
import { withStore } from '../../../run/host.js';
import { calibrateJournal } from '../../eval/calibration/index.js';
import type { Cli, Outcome } from '../command.js';
import { plural } from '../view/format.js';
import { safe, styleFor } from '../view/style.js';
import { calibrationText, profilesText } from './calibration-view.js';

export interface CalibrateFlags {
  chain?: string;
  model?: string;
  estimator?: string[];
  alpha?: number;
  results?: string[];
  tasks?: string[];
  sandbox?: 'auto' | 'none';
  dryRun?: boolean;
  list?: boolean;
  export?: string;
  import?: string;
  forget?: boolean;
}

export async function perform(cli: Cli, flags: CalibrateFlags): Promise<Outcome> {
  const { cwd, env } = cli;
  const estimators = flags.estimator && [...new Set(flags.estimator.map(estimatorNamed))];
  if (flags.list || flags.forget || (flags.export ?? flags.import) !== undefined) {
    return withStore({ env }, (store) => manage(store, cli, flags));
  }
  const calibration = await calibrateJournal({ ...flags, estimators, cwd, env });
  return { json: calibration, text: calibrationText(calibration, flags, styleFor(cli.stdout, env)) };
}

async function manage(store: Store, { cwd, env, stdout }: Cli, flags: CalibrateFlags): Promise<Outcome> {
  const chosen = ({ chain, model, estimator }: Profile): boolean =>
    chain === (flags.chain ?? chain) &&
    model === (flags.model ?? model) &&
    (flags.estimator?.includes(estimator) ?? true);
  const count = (profiles: Profile[]): string => plural(profiles.length, 'profile');

  if (flags.import !== undefined) {
    const given = (await readProfiles(resolve(cwd, flags.import))).filter(chosen);
    const profiles = await saveProfiles(store, given);
    const rest = given.length - profiles.length;
    const passedOver =
      rest > 0 ? ` ${rest} with too few replies would have replaced calibrated ones, and did not.` : '';
    return { json: { profiles }, text: `Imported ${count(profiles)}.${passedOver}` };
  }
  const profiles = (await storedProfiles(store)).filter(chosen);
  if (flags.forget) {
    await removeProfiles(store, profiles);
    return { json: { profiles }, text: `Removed ${count(profiles)}.` };
  }
  if (flags.export !== undefined) {
    const hint = 'Make some with: surefoot calibrate';
    if (profiles.length === 0) throw new SurefootError('usage', 'There is no such profile to export.', { hint });
    await writeProfiles(resolve(cwd, flags.export), profiles);
    return { json: { profiles }, text: `Wrote ${count(profiles)} to ${safe(flags.export)}.` };
  }
  const shipped = (await shippedProfiles()).filter(chosen);
  const style = styleFor(stdout, env);
  const tables = [profilesText(profiles, style), profilesText(shipped, style, ', shipped')].filter(Boolean);
  return {
    json: { profiles, shipped },
    text: tables.join('\n\n') || 'No profiles yet. Make some with: surefoot calibrate',
  };
}
