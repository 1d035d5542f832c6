import type { Subcommand } from '../command.js';
import { addAttachFlag, addRunFlags, type RunFlags } from '../flags.js';

type VerifyFlags = Omit<RunFlags, 'model'> & { model?: string | false; file?: string; repo?: string; base?: string };

export const verify: Subcommand<VerifyFlags> = {
  name: 'verify',
  define(command) {
    command
      .description('judge code that a person or another agent wrote, and change nothing')
      .argument('[requirement]', 'what it is meant to do; without one, no model is called')
      .option('-f, --file <path>', 'read the requirement from a file; - is standard input')
      .option('--repo <dir>', 'the project; by default the one around the working folder')
      .option('--base <rev>', 'judge all since this; by default the uncommitted work, or else the whole project')
      .option('-o, --out <dir>', "the folder for the patch with the Tester's tests; it must be new or empty")
      .option('--test-cmd <command>', "the project's tests, instead of those that are found")
      .option('--chain <name|path>', 'verify (default) or a YAML file');
    addAttachFlag(command);
    addRunFlags(command);
    command
      .optionsGroup('Model:')
      .option('--no-model', "only the project's checks, the examples, the probes and the mutants");
  },
  async run(cli, [argument], { file, repo, base, model, ...flags }) {
    const { readRequirement } = await import('../requirement.js');
    const requirement = (argument ?? file) === undefined ? undefined : await readRequirement(cli, argument, file);
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../../run/start/verify.js')]);
    const own = { requirement, repo, base, model: model !== false };
    return attend(cli, { ...flags, ...(model && { model }) }, (options) => library.verify({ ...options, ...own }));
  },
};
