import { text as readAll } from 'node:stream/consumers';
import { Argument, Option } from 'commander';
import { messageOf, SurefootError } from '../../../core/error.js';
import { type FailOn, failOnLevels } from '../../../core/repository.js';
import type { HookOptions } from '../../hooks/install.js';
import { queueOptions } from '../../worker/options.js';
import type { Cli, Outcome, Subcommand } from '../command.js';
import { safe } from '../view/style.js';

export const hooks: Subcommand<Pick<HookOptions, 'repo' | 'only' | 'shared'> & { failOn: FailOn }> = {
  name: 'hooks',
  define(command) {
    const failOn = new Option(
      '--fail-on <level>',
      'stop a commit on a confirmed finding, or one of this severity or more',
    );
    command
      .description('add or remove a git pre-commit review and Claude Code hooks')
      .addArgument(new Argument('<action>', 'run is what the hooks call').choices(['install', 'uninstall', 'run']))
      .addArgument(new Argument('[caller]', 'for run').choices(['git', 'claude']))
      .option('--repo <dir>', 'the repository; by default the one around the working folder')
      .addOption(new Option('--only <kind>', 'one kind of hook').choices(['git', 'claude']))
      .option('--shared', 'write hooks that can be committed: .claude/settings.json, and surefoot from the PATH')
      .addOption(failOn.choices(failOnLevels).default('confirmed'));
  },
  async run(cli, [action, caller], flags) {
    if (action === 'run') return caller === 'git' ? forGit(cli, flags.failOn) : forClaude(cli, flags.failOn);
    if (caller) throw new SurefootError('usage', `${action} takes no argument.`, { hint: `Give --only ${caller}.` });
    const { installHooks, uninstallHooks } = await import('../../hooks/install.js');
    const [work, verb] = action === 'install' ? [installHooks, 'Installed in'] : [uninstallHooks, 'Removed from'];
    const changes = await work({ ...flags, cwd: cli.cwd, env: cli.env });
    const lines = [...changes.files.map((file) => `${verb} ${file}`), ...changes.remarks];
    return { json: changes, text: safe(lines.join('\n')) || 'Surefoot has no hooks here.' };
  },
};

const notRun = (error: unknown): string => `Surefoot's check was not run: ${messageOf(error)}`;

async function forGit(cli: Cli, failOn: FailOn): Promise<Outcome> {
  const [{ reviewStaged }, { findingsExit }, { watchProgress }] = await Promise.all([
    import('../../hooks/review-commit.js'),
    import('../../hooks/git-hook.js'),
    import('../view/progress.js'),
  ]);
  const { cwd, env } = cli;
  const signal = cli.catchInterrupts();
  const progress = watchProgress(cli.stderr, env);
  const { objection, caveat } = await reviewStaged(failOn, {
    ...queueOptions(env),
    cwd,
    env,
    signal,
    onEvent: progress.show,
  })
    // Ctrl-C is meant for the commit too.
    .catch((error: unknown) => ({ objection: signal.aborted ? 'Interrupted.' : undefined, caveat: notRun(error) }))
    .finally(progress.close);
  if (!objection) return { json: null, text: '', problem: caveat && safe(caveat) };
  const problem = `${safe(objection)}\n\nTo commit all the same: git commit --no-verify`;
  return { json: null, text: '', problem, exit: findingsExit };
}

/** It always exits with 0, and says in its answer what could not be done. */
async function forClaude(cli: Cli, failOn: FailOn): Promise<Outcome> {
  const { answerClaude } = await import('../../hooks/claude.js');
  const options = { ...queueOptions(cli.env), env: cli.env };
  const input = await readAll(cli.stdin);
  const answer = await answerClaude(input, failOn, { ...options, signal: cli.catchInterrupts() }).catch(
    (error: unknown) => ({ systemMessage: notRun(error) }),
  );
  return { json: answer, text: answer ? JSON.stringify(answer) : '' };
}
