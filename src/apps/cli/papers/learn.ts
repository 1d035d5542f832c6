import { InvalidArgumentError } from 'commander';
import type { SettingsInput } from '../../../settings/settings.js';
import type { Subcommand } from '../command.js';
import { styleFor } from '../view/style.js';

export function parseGain(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 2)) throw new InvalidArgumentError('It must be above 0 and at most 2.');
  return Number(text);
}

export const learn: Subcommand<SettingsInput & { json?: boolean; minGain?: number; adjacent?: boolean }> = {
  name: 'learn',
  define(command) {
    command
      .description('learn shortcuts from finished runs, for use with --experience')
      .argument('[runs...]', 'ids, or the starts of ids (default: every run)')
      .option('--min-gain <value>', 'the gain in value that a shortcut needs (default: 0.9)', parseGain)
      .option('--adjacent', 'also keep single steps, such as a program that was right at once')
      .option('-m, --model <spec>', "the model that writes the shortcuts' instructions")
      .option('--base-url <url>', "the model's server")
      .option('--seed <n>', 'the seed for sampling (default: 0)')
      .option('--max-cost <usd>', 'stop before spending more than this')
      .option('--max-tokens <n>', 'stop before using more tokens than this')
      .option('--max-time <duration>', 'start no call after this long');
  },
  async run(cli, runs, { minGain, adjacent, json: _json, ...settings }) {
    const [{ learn }, { watchProgress }, { learnedLine, learnedText }] = await Promise.all([
      import('../../../papers/experience/learn.js'),
      import('../view/progress.js'),
      import('./experience-view.js'),
    ]);
    const { cwd, env, stderr, stdout } = cli;
    const progress = watchProgress(stderr, env);
    const learned = await learn({
      ...{ runs, minGain, adjacent, settings, cwd, env, signal: cli.catchInterrupts(), onEvent: progress.show },
      onRun: (run) => progress.aside(async () => stderr.write(`${learnedLine(run, styleFor(stderr, env))}\n`)),
    }).finally(progress.close);
    return { json: learned, text: learnedText(learned, styleFor(stdout, env)) };
  },
};
