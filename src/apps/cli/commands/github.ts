import type { Command } from 'commander';
import { messageOf, SurefootError } from '../../../core/error.js';
import type { Caller } from '../../github/client.js';
import type { Sent } from '../../github/review-output.js';
import { type Cli, exitCodes, type Outcome } from '../command.js';
import { oneLine, problemText, styleFor } from '../view/style.js';

export function addRouteFlags(command: Command): void {
  command
    .option('--pr <number|url>', 'review a pull request on GitHub')
    .option('--post', 'post the findings on that pull request, as a review with line comments')
    .option('--sarif <file>', 'write the findings as SARIF')
    .option('--upload-sarif', "send the findings on that pull request to GitHub's code scanning");
}

export function callerOf(cli: Cli): Caller {
  return {
    cwd: cli.cwd,
    env: cli.env,
    signal: cli.catchInterrupts(),
    notify: (message) => cli.stderr.write(`${oneLine(message)}\n`),
  };
}

/** Adds what came of publishing to a run's outcome. If that fails, the run's result is still printed. */
export async function published(
  cli: Cli,
  outcome: Outcome,
  publishing: Promise<{ json: object; lines: string[] }>,
): Promise<Outcome> {
  try {
    const { json, lines } = await publishing;
    const text = [outcome.text, lines.map(oneLine).join('\n')].filter(Boolean).join('\n\n');
    return { ...outcome, json: { ...outcome.json, ...json }, text };
  } catch (thrown) {
    const { kind, message, hint } =
      thrown instanceof SurefootError ? thrown : new SurefootError('setup', messageOf(thrown));
    const error = { kind, message, hint };
    const problem = problemText('Error', error, styleFor(cli.stderr, cli.env));
    return { ...outcome, json: { ...outcome.json, error }, problem, exit: exitCodes.stopped };
  }
}

export function sentText(sent: Sent): { json: Sent; lines: string[] } {
  const { sarif, githubReview: review, codeScanning } = sent;
  const lines = [
    sarif && `Wrote ${sarif}`,
    review && `${review.created ? 'Posted' : 'Nothing to add to'} ${review.url}`,
    codeScanning && 'Code scanning has the findings.',
  ];
  return { json: sent, lines: lines.filter((line) => typeof line === 'string') };
}
