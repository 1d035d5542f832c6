import { Console } from 'node:console';
import type { Subcommand } from '../command.js';
import { addRunFlags, type RunFlags, settingsFrom } from '../flags.js';

export const mcp: Subcommand<RunFlags> = {
  name: 'mcp',
  define(command) {
    command
      .description('offer build, change, verify, review and run status to an agent, over standard input and output')
      .option('--test-cmd <command>', "the project's tests, instead of those that are found");
    addRunFlags(command);
  },
  async run(cli, _args, flags) {
    const { cwd, env } = cli;
    // One stray line from a library would break the protocol.
    if (cli.stdout === process.stdout) globalThis.console = new Console(cli.stderr);
    const [{ serveMcp }, { queueOptions }, { loadSettings }] = await Promise.all([
      import('../../mcp/server.js'),
      import('../../worker/options.js'),
      import('../../../settings/settings.js'),
    ]);
    const settings = { ...(await settingsFrom(flags)), interactive: false };
    await loadSettings(settings, { cwd, env, onEvent: ({ message }) => cli.stderr.write(`${message}\n`) });
    await serveMcp(cli.stdin, cli.stdout, { ...queueOptions(env), settings, cwd, env, signal: cli.catchInterrupts() });
    return { json: null, text: '' };
  },
};
