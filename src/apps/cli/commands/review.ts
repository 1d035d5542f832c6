import { Option } from 'commander';
import { type FailOn, failOnLevels } from '../../../core/repository.js';
import type { RunResult } from '../../../core/result.js';
import type { ReviewRoute } from '../../github/review-output.js';
import type { Subcommand } from '../command.js';
import { addRunFlags, type RunFlags } from '../flags.js';
import { addRouteFlags, callerOf, published, sentText } from './github.js';

const nothing = new Error('There is nothing to review.');

export const review: Subcommand<RunFlags & ReviewRoute & { repo?: string; failOn: FailOn }> = {
  name: 'review',
  define(command) {
    const failOn = new Option(
      '--fail-on <level>',
      'exit with 1 on a confirmed finding, or one of this severity or more',
    );
    command
      .description('review the staged changes, a commit, a range or a pull request')
      .argument('[range]', 'a commit, or a range such as main..HEAD; by default the staged changes')
      .option('--repo <dir>', 'the repository; by default the one around the working folder')
      .addOption(failOn.choices(failOnLevels).default('confirmed'))
      .option('--test-cmd <command>', "the project's tests, instead of those that are found")
      .option('--chain <name|path>', 'review (default) or a YAML file');
    addRouteFlags(command);
    addRunFlags(command);
  },
  async run(cli, [range], { repo, failOn, pr, post, sarif, uploadSarif, ...flags }) {
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../../run/start/review.js')]);
    const { routeReview } = await import('../../github/review-output.js');
    const { input, send } = await routeReview({ repo, range, pr, post, sarif, uploadSarif }, callerOf(cli));
    const outcome = await attend(cli, flags, async (options) => {
      return (await library.review({ ...options, ...input, failOn })) ?? Promise.reject(nothing);
    }).catch((error: unknown) => (error === nothing ? null : Promise.reject(error)));
    const empty = { json: { run: null, verdict: null, findings: [] }, text: nothing.message };
    if (!outcome) return published(cli, empty, send(null).then(sentText));
    const { report } = outcome.json as RunResult;
    return report ? published(cli, outcome, send(report.review).then(sentText)) : outcome;
  },
};
