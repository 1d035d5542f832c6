import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from 'shell-quote';
import { SurefootError } from '../../core/error.js';
import type { FailOn } from '../../core/repository.js';
import { git, workTreeOf } from '../../project/git.js';
import { projectFolder } from '../../run/start/change.js';
import { readClaudeSettings, setClaudeHooks } from './claude-settings.js';
import { addGitHook, gitHookPath, removeGitHook } from './git-hook.js';

export interface HookOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  repo?: string;
  only?: 'git' | 'claude';
  /** For files that are committed: call `surefoot` on the PATH, not this installation. */
  shared?: boolean;
  failOn?: FailOn;
}

interface HookChanges {
  files: string[];
  remarks: string[];
}

const bin = fileURLToPath(new URL('../../../bin/surefoot.js', import.meta.url));

export async function installHooks(options: HookOptions): Promise<HookChanges> {
  const { only, shared, failOn = 'confirmed' } = options;
  const { top, hook, settings } = await places(options);
  // An editor's git client often has another PATH than the shell.
  const program = shared ? ['surefoot'] : [process.execPath, bin];
  const command = (caller: string): string => quote([...program, 'hooks', 'run', caller, '--fail-on', failOn]);
  const changes: HookChanges = { files: [], remarks: [] };
  if (only !== 'claude') {
    await addGitHook(hook, command('git'));
    changes.files.push(hook);
    const own = resolve(top, await git(top, ['rev-parse', '--git-common-dir']));
    if (![top, own].some((dir) => hook.startsWith(`${dir}/`)))
      changes.remarks.push(
        'core.hooksPath lies outside this repository: every repository that uses it is now reviewed.',
      );
  }
  // Hooks of the two files add up, so ours are only ever in one.
  for (const path of settings) {
    const wanted = path.endsWith('.local.json') !== Boolean(shared);
    await setClaudeHooks(path, wanted ? command('claude') : null);
    if (!wanted) continue;
    changes.files.push(path);
    if (!shared && !(await git(top, ['check-ignore', path], { tolerate: [1, 128] })))
      changes.remarks.push(`Have git ignore ${path}: it holds paths of this machine.`);
  }
  return changes;
}

export async function uninstallHooks(options: HookOptions): Promise<HookChanges> {
  const { hook, settings } = await places(options);
  const files = options.only !== 'claude' && (await removeGitHook(hook)) ? [hook] : [];
  for (const path of settings) if (await setClaudeHooks(path, null)) files.push(path);
  return { files, remarks: [] };
}

async function places({
  repo,
  cwd,
  env,
  only,
}: HookOptions): Promise<{ top: string; hook: string; settings: string[] }> {
  const dir = await projectFolder(repo, cwd);
  const top = (await workTreeOf(dir))?.top;
  if (!top) throw new SurefootError('usage', `${dir} is not in a git repository.`, { hint: 'Name one with --repo.' });
  const settings = (only === 'git' ? [] : ['settings.json', 'settings.local.json']).map((name) =>
    join(dir, '.claude', name),
  );
  // A file that cannot be read must stop us before anything is written.
  for (const path of settings) await readClaudeSettings(path);
  return { top, hook: await gitHookPath(top, env), settings };
}
