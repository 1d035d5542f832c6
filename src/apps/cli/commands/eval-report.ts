import type { Selection } from '../../eval/select.js';
import type { Subcommand } from '../command.js';
import { styleFor } from '../view/style.js';
import { addSelectionFlags } from './eval-flags.js';

export const evalReport: Subcommand<Selection & { out?: string }> = {
  name: 'eval-report',
  define(command) {
    command
      .description('compare the arms of results folders, running nothing')
      .argument('<folders...>', 'folders that eval wrote')
      .option('-o, --out <dir>', "also write the report's files there");
    addSelectionFlags(command);
  },
  async run({ cwd, env, stdout }, dirs, flags) {
    const [{ reportOn }, { evalText }] = await Promise.all([import('../../eval/report.js'), import('../view/eval.js')]);
    const report = await reportOn(dirs, { ...flags, cwd, env });
    return { json: report, text: evalText(report, cwd, styleFor(stdout, env)) };
  },
};
