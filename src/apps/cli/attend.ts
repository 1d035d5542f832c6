import type { RunResult } from '../../core/result.js';
import { runConfidence, storedSettings } from '../../run/inspect.js';
import { resume } from '../../run/start/build.js';
import type { RunOptions } from '../../run/start/options.js';
import { failing } from '../../run/start/review.js';
import { queueOptions } from '../worker/options.js';
import { type Cli, exitCodes, type Outcome } from './command.js';
import { askConsent, askToAttach } from './consent.js';
import { readChoice, readFeedback } from './feedback.js';
import { type RunFlags, settingsFrom } from './flags.js';
import { watchProgress } from './view/progress.js';
import { safe, styleFor } from './view/style.js';
import { resumeCommand, stopText, summaryText } from './view/summary.js';

/** Stays with a run: shows its progress, passes on consent and interrupts, and gives its closing summary. */
export async function attend(
  cli: Cli,
  flags: RunFlags,
  start: (options: RunOptions) => Promise<RunResult>,
  hear = readFeedback,
): Promise<Outcome> {
  const { cwd, env } = cli;
  const settings = await settingsFrom(flags);
  const atTerminal = cli.stdin.isTTY && cli.stderr.isTTY;
  const signal = cli.catchInterrupts();
  let progress = watchProgress(cli.stderr, env);
  const stopping = (): void =>
    progress.show({ type: 'notice', message: 'Stopping. Press Ctrl-C again to leave at once.' });
  const watch = (run: Promise<RunResult>): Promise<RunResult> => {
    signal.addEventListener('abort', stopping);
    return run.finally(() => {
      signal.removeEventListener('abort', stopping);
      progress.close();
    });
  };
  // Steps that run side by side ask in turn.
  let answer = Promise.resolve(true);
  const consent = (packages: string[]): Promise<boolean> => {
    answer = answer.then((yes) => yes && progress.aside(() => askConsent(cli, packages, signal)));
    return answer;
  };
  const options: RunOptions = {
    ...queueOptions(env),
    settings,
    out: flags.out,
    cwd,
    env,
    signal,
    onEvent: (event) => progress.show(event),
    attach: flags.attach,
    ...(atTerminal && {
      consent,
      attended: true,
      offer: (paths) => progress.aside(() => askToAttach(cli, paths, signal)),
    }),
  };
  let result = await watch(start(options));
  while (atTerminal && result.stop?.kind === 'paused') {
    const { message, hint = '', choices } = result.stop;
    cli.stderr.write(`\n${safe(message)}\n\n${safe(hint.split(/ ?Resume with/)[0] ?? '')}\n`);
    const feedback = await (choices ? readChoice(cli, choices, signal) : hear(cli, signal));
    if (feedback === null) break;
    progress = watchProgress(cli.stderr, env);
    result = await watch(resume(result.run, { ...options, feedback }));
  }

  if (!result.verdict) {
    const problem = stopText(result, cli, styleFor(cli.stderr, env));
    return { json: { ...result, resume: resumeCommand(result, cli) }, text: '', problem, exit: exitCodes.stopped };
  }
  const strict = Boolean(flags.strict || (await storedSettings(result.run, { env })).strict);
  const findings = result.report?.review?.findings;
  const { measured, review } = await runConfidence(result.run, { env });
  const text = summaryText(result, cli, styleFor(cli.stdout, env));
  return {
    json: { ...result, ...(findings && { findings }), confidence: { measured, review } },
    text,
    exit: fails(result, strict) ? exitCodes.failed : exitCodes.ok,
  };
}

function fails({ verdict, report }: RunResult, strict: boolean): boolean {
  if (!report?.review) return verdict === 'failed' || (verdict === 'unproven' && strict);
  const { findings, unread, failOn = 'confirmed' } = report.review;
  // A change that was not read in full is no strict pass.
  return failing(findings, failOn).length > 0 || (strict && unread.length > 0);
}
