import type { Subcommand } from '../command.js';
import { addRunFlags, type RunFlags } from '../flags.js';

export const build: Subcommand<RunFlags & { file?: string }> = {
  name: 'build',
  define(command) {
    command
      .description('build a checked project from a requirement')
      .argument('[requirement]', 'what to build, in your own words')
      .option('-f, --file <path>', 'read the requirement from a file; - is standard input')
      .option('-o, --out <dir>', 'the folder for the project; it must be new or empty')
      .option('--chain <name|path>', 'surefoot (default), chatdev, single or a YAML file')
      .option('--language <name>', 'such as python, javascript, typescript or web')
      .option('--test-cmd <command>', 'your own check: a command that exits with 0 on success');
    addRunFlags(command);
  },
  async run(cli, [argument], { file, ...flags }) {
    const { readRequirement } = await import('../requirement.js');
    const requirement = await readRequirement(cli, argument, file);
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../run/build.js')]);
    return attend(cli, flags, (options) => library.build(requirement, options));
  },
};
