import type { Subcommand } from '../command.js';
import { styleFor } from '../view/style.js';

export const show: Subcommand<{ transcript?: boolean }> = {
  name: 'show',
  define(command) {
    command
      .description("show a run's steps and its result")
      .argument('<run>', "the run's id, or the start of it")
      .option('--transcript', 'add every prompt and reply');
  },
  async run(cli, [run = ''], flags) {
    const { env } = cli;
    const [{ showRun, readPrompt }, { showText }] = await Promise.all([
      import('../../run/inspect.js'),
      import('../view/show.js'),
    ]);
    const shown = await showRun(run, { env });
    const transcript = [];
    for (const event of flags.transcript ? shown.events : []) {
      if (event.type !== 'ask') continue;
      const { key, role, model, result } = event;
      transcript.push({ key, role, model, messages: await readPrompt(event.messages, { env }), reply: result });
    }
    return {
      json: flags.transcript ? { ...shown, transcript } : shown,
      text: showText(shown, transcript, cli, styleFor(cli.stdout, env)),
    };
  },
};
