import type { Subcommand } from '../command.js';
import { aboveZero } from '../values.js';
import { isTerminal, styleFor } from '../view/style.js';

const shownByDefault = 20;

export const runs: Subcommand<{ limit?: number; json?: boolean }> = {
  name: 'runs',
  readsJournalOnly: true,
  define(command) {
    command
      .description('list runs, newest first')
      .option('-n, --limit <n>', `how many (default: ${shownByDefault}; all with --json)`, aboveZero);
  },
  async run({ env, stdout }, _args, { json, limit = json ? undefined : shownByDefault }) {
    const [{ listRuns }, { runsText }] = await Promise.all([
      import('../../../run/inspect.js'),
      import('../view/runs.js'),
    ]);
    // One more than is shown tells whether there are older ones.
    const found = await listRuns({ env, limit: limit && limit + 1 });
    const runs = found.slice(0, limit);
    const style = styleFor(stdout, env);
    const table = runsText(runs, (isTerminal(stdout, env) && stdout.columns) || 160, style);
    const more = found.length > runs.length ? `\n${style.dim('There are older runs; raise --limit to see them.')}` : '';
    return { json: { runs }, text: table + more };
  },
};
