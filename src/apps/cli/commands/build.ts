import { queueOptions } from '../../worker/options.js';
import type { Subcommand } from '../command.js';
import { addAttachFlag, addRunFlags, type RunFlags } from '../flags.js';
import { addChatDevFlags, type ChatDevFlags, fromChatDev } from '../papers/chatdev-flags.js';

export const build: Subcommand<RunFlags & ChatDevFlags & { file?: string; key?: string }> = {
  name: 'build',
  define(command) {
    command
      .description('build a checked project from a requirement')
      .argument('[requirement]', 'what to build, in your own words')
      .option('-f, --file <path>', 'read the requirement from a file; - is standard input')
      .option('-o, --out <dir>', 'the folder for the project; it must be new or empty')
      .option('--key <text>', 'with a queue: submitting twice with one key makes one run')
      .option('--chain <name|path>', 'surefoot (default), another shipped chain, a YAML file or a ChatDev folder')
      .option('--language <name>', 'such as python, javascript, typescript or web')
      .option('--test-cmd <command>', 'your own check: a command that exits with 0 on success');
    addAttachFlag(command);
    addRunFlags(command);
    addChatDevFlags(command);
  },
  async run(cli, [argument], { file, key, task, name, org, config, path, ...own }) {
    const flags = fromChatDev({ task, name, org, config }, own, cli);
    const queued = queueOptions(cli.env, { key });
    const { readRequirement } = await import('../requirement.js');
    const requirement = await readRequirement(cli, argument ?? task, file);
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../../run/start/build.js')]);
    return attend(cli, flags, (options) => library.build(requirement, { ...options, ...queued, from: path }));
  },
};
