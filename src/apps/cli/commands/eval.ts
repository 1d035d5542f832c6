import { Option } from 'commander';
import { SurefootError } from '../../../core/error.js';
import type { PresetReport } from '../../eval/preset/ua-chatdev.js';
import type { Selection } from '../../eval/select.js';
import { budgetOf, queueOptions } from '../../worker/options.js';
import { exitCodes, type Subcommand } from '../command.js';
import { addRunFlags, type RunFlags, settingsFrom } from '../flags.js';
import { repeated, wholeNumber } from '../values.js';
import { styleFor } from '../view/style.js';
import { addSelectionFlags } from './eval-flags.js';
import { evalReport } from './eval-report.js';

type Flags = Omit<RunFlags, 'chain' | 'language'> &
  Selection & {
    chain?: string[];
    arm?: string[];
    agent?: string[];
    preset?: 'ua-chatdev';
    calibrateOn?: number;
    baseline?: string[];
    jobs?: number;
    cache?: boolean;
    maxTotalCost?: string;
    metrics: boolean;
    embedder?: string;
  };

const evalRun: Subcommand<Flags> = {
  name: 'eval',
  define(command) {
    command
      .description('run chains on the same tasks, and compare them on hidden checks')
      .argument('[tasks...]', "task sets: JSON Lines, or SRDD's CSV (default: the starter set)")
      .option('--chain <name|path>', 'an arm that runs this chain; may be repeated', repeated)
      .option('--arm <name:settings>', 'an arm such as quick:chain=surefoot,skip=inspection; may be repeated', repeated)
      .option('--agent <file>', 'an arm that runs another tool, as this YAML file says; may be repeated', repeated)
      .addOption(
        new Option('--preset <name>', "a paper's experiment, with its arms and tables").choices(['ua-chatdev']),
      )
      .option(
        '--calibrate-on <n>',
        'with a preset: how many tasks set the thresholds (default: a sixth)',
        wholeNumber(1),
      )
      .option('--baseline <dir>', 'also report the arms of this results folder; may be repeated', repeated)
      .option('-o, --out <dir>', 'the results folder; what it holds is not done again (default: eval-<set>)')
      .option('-j, --jobs <n>', 'how many runs go on at once (default: 1)', wholeNumber(1))
      .option('--max-total-cost <usd>', 'with a queue: a cap on all that this command spends')
      .option('--cache', 'pay for identical model calls once')
      .option('--embedder <name|dir>', 'the ONNX embedding model for K, or none')
      .option('--no-metrics', 'leave out C, E, K and Q; a later eval can add them');
    addSelectionFlags(command);
    addRunFlags(command);
  },
  async run(cli, taskSets, flags) {
    const { tier, split, language, id, sample, sampleSeed, maxTotalCost, preset, calibrateOn, ...others } = flags;
    if (calibrateOn !== undefined && !preset) {
      throw new SurefootError('usage', '--calibrate-on needs a preset.', { hint: 'Add --preset ua-chatdev.' });
    }
    const { chain = [], arm = [], agent = [], baseline, jobs, cache, metrics, embedder, ...rest } = others;
    const [evaluate, { parseArm }, { evalText, unfinishedText }, { presetText }, { watchEvaluation }] =
      await Promise.all([
        preset
          ? import('../../eval/preset/ua-chatdev.js').then((module) => module.evaluateUaChatDev)
          : import('../../eval/evaluate.js').then((module) => module.evaluate),
        import('../../eval/arms.js'),
        import('../view/eval.js'),
        import('../view/eval-preset.js'),
        import('../view/eval-progress.js'),
      ]);
    const arms = [
      ...chain.map((name) => ({ settings: { chain: name } })),
      ...arm.map(parseArm),
      ...agent.map((file) => ({ agent: file, settings: {} })),
    ];
    const settings = await settingsFrom(rest);
    const signal = cli.catchInterrupts();
    const progress = watchEvaluation(cli.stderr, cli.env);
    signal.addEventListener('abort', () => {
      progress.show({ type: 'notice', message: 'Stopping. Press Ctrl-C again to leave at once.' });
    });
    const report: PresetReport = await evaluate(taskSets, {
      ...{ tier, split, language, id, sample, sampleSeed, calibrateOn },
      ...{ arms, settings, baselines: baseline, jobs, cache, metrics, embedder, out: flags.out },
      ...{ cwd: cli.cwd, env: cli.env, signal, onProgress: progress.show },
      ...queueOptions(cli.env, { budget: budgetOf(maxTotalCost) }),
      onEvent: (event) =>
        (event.type === 'progress' || (event.type === 'notice' && !('key' in event))) && progress.show(event),
    }).finally(progress.close);
    const style = styleFor(cli.stdout, cli.env);
    const text = report.thresholds
      ? presetText(report, report.thresholds, cli.cwd, style)
      : evalText(report, cli.cwd, style);
    if (report.complete) return { json: report, text };
    return {
      json: report,
      text,
      problem: unfinishedText(report, styleFor(cli.stderr, cli.env)),
      exit: exitCodes.stopped,
    };
  },
};

export const evalCommands: Subcommand<never>[] = [evalRun, evalReport];
