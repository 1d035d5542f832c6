import { SurefootError } from '../../../core/error.js';
import type { Subcommand } from '../command.js';

export const prune: Subcommand<{ olderThan: string; dryRun?: boolean }> = {
  name: 'prune',
  define(command) {
    command
      .description('remove old runs from the store; delivered projects stay')
      .requiredOption('--older-than <age>', 'the time since their last event, such as 12h, 30d or 8w')
      .option('--dry-run', 'count them and remove nothing');
  },
  async run({ env }, _args, { olderThan, dryRun = false }) {
    const [{ default: parseDuration }, { withStore }, { plural }] = await Promise.all([
      import('parse-duration'),
      import('../../../run/host.js'),
      import('../view/format.js'),
    ]);
    // No "m": whoever means months would lose all but the last minutes.
    const age = /^\d{1,5}[hdw]$/.test(olderThan) ? parseDuration(olderThan) : null;
    if (age === null) {
      throw new SurefootError('usage', `"${olderThan}" is not an age.`, {
        hint: 'Give hours, days or weeks, such as 12h, 30d or 8w.',
      });
    }
    const { runs, blobs } = await withStore({ env }, (store) => store.prune(Date.now() - age, { dryRun }));
    const text = `${dryRun ? 'Would remove' : 'Removed'} ${plural(runs, 'run')} and ${plural(blobs, 'blob')}.`;
    return { json: { runs, blobs, dryRun }, text };
  },
};
