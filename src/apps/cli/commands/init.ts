import type { Subcommand } from '../command.js';
import { styleFor } from '../view/style.js';

export const init: Subcommand<{ model?: string; baseUrl?: string; force?: boolean }> = {
  name: 'init',
  define(command) {
    command
      .description('find a running Ollama or a key, and save it as your model')
      .option('-m, --model <spec>', 'save this model instead of looking for one')
      .option('--base-url <url>', "the model's server")
      .option('--force', 'replace the model that your settings already name');
  },
  async run(cli, _args, { model, baseUrl, force }) {
    const [{ initSettings }, { initText }] = await Promise.all([
      import('../../../settings/init.js'),
      import('../view/init.js'),
    ]);
    const result = await initSettings({ model, baseUrl, force }, { cwd: cli.cwd, env: cli.env });
    return { json: result, text: initText(result, cli, styleFor(cli.stdout, cli.env)) };
  },
};
