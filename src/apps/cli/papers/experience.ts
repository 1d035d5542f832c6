import { Argument, InvalidArgumentError } from 'commander';
import { SurefootError } from '../../../core/error.js';
import type { Subcommand } from '../command.js';
import { isTerminal, oneLine, styleFor } from '../view/style.js';
import { parseGain } from './learn.js';

/** What each action takes after its name. */
const operands = { list: [], show: ['<id>'], prune: null, export: ['<file>'], import: ['<file>'] };

function parseUses(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export const experience: Subcommand<{ minGain?: number; minUses?: number; dryRun?: boolean }> = {
  name: 'experience',
  define(command) {
    command
      .description('list, show, prune, export or import what was learned')
      .addArgument(new Argument('[action]', 'what to do (default: list)').choices(Object.keys(operands)))
      .argument('[names...]', 'an id for show, ids for prune, a file for export and import')
      .option('--min-gain <value>', 'prune: remove entries with a lower gain', parseGain)
      .option('--min-uses <n>', 'prune: remove entries that fewer runs were given', parseUses)
      .option('--dry-run', 'prune: only say what would be removed');
  },
  async run({ cwd, env, stdout, stderr }, [action = 'list', ...names], { minGain, minUses, dryRun }) {
    const wanted = operands[action as keyof typeof operands];
    if (wanted && (wanted.length !== names.length || (minGain ?? minUses ?? dryRun) !== undefined)) {
      throw new SurefootError('usage', `That is not how "${action}" is used.`, {
        hint: ['Write: surefoot experience', action, ...wanted].join(' '),
      });
    }
    const [pool, view, { watchProgress }] = await Promise.all([
      import('../../../papers/experience/manage.js'),
      import('./experience-view.js'),
      import('../view/progress.js'),
    ]);
    const [name = ''] = names;
    const [here, style] = [{ cwd, env }, styleFor(stdout, env)];
    const columns = (isTerminal(stdout, env) && stdout.columns) || 160;
    switch (action) {
      case 'show': {
        const entry = await pool.showExperience(name, here);
        return { json: entry, text: view.entryText(entry, style) };
      }
      case 'prune': {
        const pruned = await pool.pruneExperience({ ids: names, minGain, minUses, dryRun }, here);
        const json = { pruned: pruned.map(({ id }) => id), dryRun: dryRun === true };
        return { json, text: view.prunedText(pruned, json.dryRun, columns, style) };
      }
      case 'export': {
        const exported = await pool.exportExperience(name, here);
        return { json: { exported }, text: `Wrote ${view.entries(exported)} to ${oneLine(name)}.` };
      }
      case 'import': {
        const progress = watchProgress(stderr, env);
        const json = await pool.importExperience(name, { ...here, onEvent: progress.show }).finally(progress.close);
        return { json, text: `Added ${view.entries(json.added)}; ${json.known} known already.` };
      }
      default: {
        const entries = await pool.listExperience(here);
        return { json: { entries }, text: view.entriesText(entries, columns, style) };
      }
    }
  },
};
