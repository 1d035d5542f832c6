import { SurefootError } from '../../../core/error.js';
import { exitCodes, type Subcommand } from '../command.js';
import type { RunFlags } from '../flags.js';
import { aboveZero, repeated } from '../values.js';
import { problemText, styleFor } from '../view/style.js';

interface Flags extends Pick<RunFlags, 'model' | 'baseUrl' | 'window' | 'seed' | 'maxCost' | 'maxTokens' | 'maxTime'> {
  arm?: string[];
  person?: string | true;
  sample?: number;
  json?: boolean;
}

export const judge: Subcommand<Flags> = {
  name: 'judge',
  define(command) {
    command
      .description('have a model or a person say which of two arms wrote the better programs')
      .argument('<folders...>', 'folders that eval wrote')
      .option('--arm <name>', 'an arm to compare; give two, unless there are only two', repeated)
      .option('--person [name]', 'judge them yourself, blind; a name keeps several people apart')
      .option('--sample <n>', 'judge only this many tasks', aboveZero)
      .option('--seed <n>', 'the seed for the order of tasks (default: 0)')
      .option('-m, --model <spec>', 'the model that judges')
      .option('--base-url <url>', "the model's server")
      .option('--window <tokens>', "the model's context window")
      .option('--max-cost <usd>', 'stop before spending more than this')
      .option('--max-tokens <n>', 'stop before using more tokens than this')
      .option('--max-time <duration>', 'start no call after this long, such as 90s or 1h30m');
  },
  async run(cli, dirs, { arm: arms, person: name, sample, json: _json, ...settings }) {
    if (name !== undefined && settings.model !== undefined) {
      throw new SurefootError('usage', 'Both a person and a model were named as the judge.', {
        hint: 'Leave out --person or --model.',
      });
    }
    const [{ judgeArms }, { askPerson }, { watchProgress }, { judgementText }] = await Promise.all([
      import('../../eval/judging/index.js'),
      import('./judge-person.js'),
      import('../view/progress.js'),
      import('../view/judge.js'),
    ]);
    const { cwd, env } = cli;
    const signal = cli.catchInterrupts();
    const person = name === undefined ? undefined : askPerson(cli, name === true ? '' : name, signal);
    const progress = person ? undefined : watchProgress(cli.stderr, env);
    const options = { cwd, env, signal, arms, sample, settings, person, onProgress: progress?.show };
    const judgement = await judgeArms(dirs, options).finally(() => (person ?? progress)?.close());
    const { stop } = judgement;
    return {
      json: judgement,
      text: judgementText(judgement, styleFor(cli.stdout, env)),
      problem: stop ? problemText('Stopped', stop, styleFor(cli.stderr, env)) : undefined,
      exit: stop ? exitCodes.stopped : exitCodes.ok,
    };
  },
};
