import { InvalidArgumentError, Option } from 'commander';
import type { Subcommand } from '../command.js';
import { repeated } from '../values.js';
import type { CalibrateFlags } from './calibrate-actions.js';

function parseAlpha(text: string): number {
  if (!(Number(text) > 0 && Number(text) < 1)) throw new InvalidArgumentError('It must lie between 0 and 1.');
  return Number(text);
}

/** Each of these works on kept profiles, in place of calibrating. */
function action(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const others = ['list', 'export', 'import', 'forget'].filter((name) => name !== option.name());
  return option.conflicts([...others, 'alpha', 'results', 'tasks', 'dryRun']);
}

export const calibrate: Subcommand<CalibrateFlags> = {
  name: 'calibrate',
  define(command) {
    command
      .description("set the gate's thresholds from past runs")
      .option('--chain <name>', 'only this chain')
      .option('-m, --model <spec>', 'only this model')
      .option('--estimator <name>', 'only this estimator; may be repeated', repeated)
      .option('--alpha <share>', 'the share of correct replies to flag (default: 0.1)', parseAlpha)
      .option('--results <dir>', "label by this evaluation's hidden checks; may be repeated", repeated)
      .option('--tasks <file>', 'its task set, to judge code that was not delivered; may be repeated', repeated)
      .addOption(new Option('--sandbox <mode>', 'none runs that code unconfined').choices(['auto', 'none']))
      .option('--dry-run', 'print the figures and keep nothing')
      .addOption(action('--list', 'print the profiles that are kept or shipped'))
      .addOption(action('--export <file>', 'write the kept profiles to a file'))
      .addOption(action('--import <file>', 'keep the profiles of a file'))
      .addOption(action('--forget', 'remove the kept profiles'));
  },
  async run(cli, _args, flags) {
    return (await import('./calibrate-actions.js')).perform(cli, flags);
  },
};
