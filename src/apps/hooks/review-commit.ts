import { join, resolve } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { FailOn } from '../../core/repository.js';
import { commitOf, git, gitBytes } from '../../project/git.js';
import { inScratch } from '../../project/scratch.js';
import { hostOf } from '../../run/host.js';
import { projectFolder } from '../../run/start/change.js';
import { failing, type ReviewOptions, review } from '../../run/start/review.js';
import type { PlannedCommit } from './commit-line.js';
import { memo } from './memo.js';

export interface Judgement {
  /** Why the work should not go on. */
  objection?: string;
  /** What could not be checked. */
  caveat?: string;
}

/** Reviews what is staged. What passed is remembered, since Claude's commit meets git's hook next. */
export async function reviewStaged(failOn: FailOn, options: ReviewOptions): Promise<Judgement> {
  const host = hostOf(options);
  const dir = await projectFolder(undefined, host.cwd);
  const index = host.env.GIT_INDEX_FILE;
  const staged = await git(
    dir,
    ['ls-files', '-z', '--stage'],
    index ? { env: { GIT_INDEX_FILE: resolve(dir, index) } } : {},
  );
  const passed = await memo(host.home, ['review', dir], [await commitOf(dir, 'HEAD'), staged, failOn]);
  if (passed.known) return {};

  const result = await review({ ...options, failOn, settings: { ...options.settings, interactive: false } });
  if (!result) return {};
  if (result.stop) throw new SurefootError('interrupted', result.stop.message, { hint: result.stop.hint });
  const lines = failing(result.findings, failOn).map(({ path, line, issue, suggestion, confirmedBy }) => {
    const proof = confirmedBy ? `\n  Confirmed by: ${confirmedBy.title}` : '';
    return `${path}:${line}: ${issue}\n  Suggestion: ${suggestion}${proof}`;
  });
  const whole = `See: surefoot show ${result.run}`;
  if (lines.length > 0) return { objection: `Surefoot's review stops this commit. ${whole}\n\n${lines.join('\n\n')}` };
  await passed.keep();
  const [lesser, unread] = [result.findings.length, result.report?.review?.unread.length ?? 0];
  if (lesser + unread === 0) return {};
  return {
    caveat: `Surefoot lets this commit through. Lesser findings: ${lesser}. Files not read: ${unread}. ${whole}`,
  };
}

/** Claude is asked before its line runs, so `git add . && git commit` has staged nothing yet. A spare index shows what it will. */
export function reviewPlanned(
  { dir, staging }: PlannedCommit,
  failOn: FailOn,
  options: ReviewOptions,
): Promise<Judgement> {
  return inScratch(async (scratch) => {
    const top = await projectFolder(undefined, dir);
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    const input = await gitBytes(top, ['ls-files', '-z', '--stage']);
    await git(top, ['update-index', '-z', '--index-info'], { env, input });
    for (const step of staging)
      if ((await projectFolder(undefined, step.dir)) === top) await git(step.dir, step.args, { env });
    return reviewStaged(failOn, { ...options, cwd: top, env: { ...options.env, ...env } });
  });
}
