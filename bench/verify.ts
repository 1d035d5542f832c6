// What `verify --no-model` says of real bug fixes, whole and spoilt.
// Usage: npx tsx bench/verify.ts CLONE COMMIT...
// The clone must be a spare one with its dependencies installed: its tracked files are overwritten.
import { execFileSync } from 'node:child_process';
import { verify } from '../src/index.js';
import { isTestFile } from '../src/proof/challenge/mutants.js';

const [repo = '', ...commits] = process.argv.slice(2);
const git = (args: string[], input?: string): string =>
  execFileSync('git', args, { cwd: repo, input, encoding: 'utf8' });

/** Each spoils the commit in the working folder, or gives false where it cannot. */
const variants: Record<string, (paths: string[]) => boolean> = {
  whole: () => true,
  'without its tests': (paths) => {
    git(['restore', '--source=HEAD~', '--staged', '--worktree', '--', ...paths.filter(isTestFile)]);
    return true;
  },
  'without its last hunk': (paths) => {
    const source = paths.findLast((path) => !isTestFile(path) && !/\.(?:md|rst|txt)$/.test(path)) ?? '';
    const [head = '', ...hunks] = git(['diff', '-U0', 'HEAD~', 'HEAD', '--', source]).split(/^(?=@@ )/m);
    if (hunks.length > 1) git(['apply', '--reverse', '--unidiff-zero'], head + hunks.at(-1));
    return hunks.length > 1;
  },
};

for (const commit of commits) {
  for (const [variant, spoil] of Object.entries(variants)) {
    git(['checkout', '--quiet', '--force', '--detach', commit]);
    if (!spoil(git(['diff', '--name-only', 'HEAD~']).trim().split('\n'))) continue;
    let challengeMs = 0;
    const { verdict, report, stop, durationMs } = await verify({
      ...{ repo, base: 'HEAD~', model: false },
      onEvent(event) {
        if (event.type === 'check' && event.result.challenge) challengeMs = event.ms;
      },
    });
    const { caught, tried } = report?.challenge ?? {};
    console.log(
      JSON.stringify({
        commit,
        variant,
        verdict,
        caught,
        tried,
        challengeMs,
        durationMs,
        reason: report?.reason ?? stop?.message,
      }),
    );
  }
}
