import type { Subcommand } from '../command.js';
import { addRunFlags, type RunFlags } from '../flags.js';

export const resume: Subcommand<RunFlags & { approve?: boolean; feedback?: string }> = {
  name: 'resume',
  define(command) {
    command
      .description('finish a stopped run; flags replace its stored settings')
      .argument('<run>', "the run's id, or the start of it")
      .option('-o, --out <dir>', 'deliver to another folder')
      .option('--approve', 'let a paused run go on')
      .option('--feedback <text>', 'answer a paused run');
    addRunFlags(command);
  },
  async run(cli, [run = ''], { approve, feedback = approve ? '' : undefined, ...flags }) {
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../../run/start/build.js')]);
    return attend(cli, flags, (options) => library.resume(run, { ...options, feedback }));
  },
};
