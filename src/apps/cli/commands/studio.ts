import { InvalidArgumentError } from 'commander';
import type { Subcommand } from '../command.js';
import { isTerminal } from '../view/style.js';

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

export const studio: Subcommand<{ port?: number; open: boolean; json?: boolean }> = {
  name: 'studio',
  define(command) {
    command
      .description('watch, start and inspect runs in a local web page')
      .option('-p, --port <n>', 'the port on 127.0.0.1 (default: any free one)', parsePort)
      .option('--no-open', 'print the address without opening a browser');
  },
  async run(cli, _args, { port, open, json }) {
    const { cwd, env, stdout, stderr } = cli;
    const { serveStudio } = await import('../../studio/server.js');
    await serveStudio({
      cwd,
      env,
      port,
      signal: cli.catchInterrupts(),
      onListening(address) {
        // A script needs the address now, not when the studio ends.
        stdout.write(`${json ? JSON.stringify(address) : address.url}\n`);
        stderr.write('The studio is at this address, which holds its token. Press Ctrl-C to close it.\n');
        if (!open || json || !isTerminal(stdout, env)) return;
        import('open')
          .then((browser) => browser.default(address.url))
          .catch(() => stderr.write('No browser could be opened; paste the address into one.\n'));
      },
    });
    return { json: null, text: '' };
  },
};
