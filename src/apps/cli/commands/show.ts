import type { Subcommand } from '../command.js';
import { styleFor } from '../view/style.js';

export const show: Subcommand<{ transcript?: boolean; confidence?: boolean; html?: string }> = {
  name: 'show',
  readsJournalOnly: true,
  define(command) {
    command
      .description("show a run's steps and its result")
      .argument('<run>', "the run's id, or the start of it")
      .option('--confidence', 'list the code, with how sure the model was of each line')
      .option('--html <file>', 'write the run as one self-contained page')
      .option('--transcript', 'add every prompt and reply');
  },
  async run(cli, [run = ''], flags) {
    if (flags.html !== undefined) return (await import('./studio-page.js')).writePage(cli, run, flags.html);
    const { env } = cli;
    const [{ showRun, readPrompt, runConfidence }, { showText }, { confidenceText }] = await Promise.all([
      import('../../../run/inspect.js'),
      import('../view/show.js'),
      import('../view/confidence.js'),
    ]);
    const { files, ...confidence } = await runConfidence(run, { env });
    const shown = { ...(await showRun(run, { env })), confidence };
    if (flags.confidence) {
      const map = { ...confidence, files };
      return { json: { ...shown, confidence: map }, text: confidenceText(map, styleFor(cli.stdout, env)) };
    }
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
