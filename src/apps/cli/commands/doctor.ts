import { exitCodes, type Subcommand } from '../command.js';
import type { RunFlags } from '../flags.js';
import { styleFor } from '../view/style.js';

export const doctor: Subcommand<RunFlags> = {
  name: 'doctor',
  define(command) {
    command
      .description('check this machine, and say how to cure each problem')
      .option('-m, --model <spec>', 'check this model instead of the one in the settings')
      .option('--base-url <url>', "the model's server");
  },
  async run({ cwd, env, stdout }, _args, { model, baseUrl }) {
    const [{ diagnose }, { diagnosisText }] = await Promise.all([
      import('../../doctor.js'),
      import('../view/doctor.js'),
    ]);
    const diagnosis = await diagnose({ model, baseUrl }, { cwd, env });
    const text = diagnosisText(diagnosis, styleFor(stdout, env));
    return { json: diagnosis, text, exit: diagnosis.ok ? exitCodes.ok : exitCodes.failed };
  },
};
