import type { Command } from 'commander';
import type { SettingsFiles } from '../../../settings/settings.js';
import type { Cli, Subcommand } from '../command.js';
import { oneLine } from '../view/style.js';

export const trust: Subcommand<{ revoke?: boolean }> = {
  name: 'trust',
  define(command) {
    command
      .description("let this version of the folder's surefoot.yaml choose servers, models and commands")
      .option('--revoke', 'ignore those settings again');
  },
  async run(cli, _args, { revoke }) {
    const { folder, record } = await openTrust(cli);
    const { path, guarded, fingerprint } = folder;
    if (Object.keys(guarded).length === 0)
      return { json: { file: null }, text: 'No surefoot.yaml in this folder needs your trust.' };
    record(!revoke);
    const text = revoke
      ? `Ignored from now on in ${listing(folder)}`
      : `Trusted until it changes: ${listing(folder)}\n\nIn CI, set SUREFOOT_TRUST=${fingerprint}`;
    return { json: { file: path, trusted: !revoke, settings: guarded, fingerprint }, text };
  },
};

/** Asks once for each version of the file, before a command that would read it. */
export async function offerTrust(cli: Cli, command: Command): Promise<void> {
  const takesModel = command.options.some(({ long }) => long === '--model');
  const readsFile =
    command.name() === 'studio' || (takesModel && !['init', 'resume', 'doctor'].includes(command.name()));
  if (!readsFile || !cli.stderr.isTTY || !cli.stdin.isTTY) return;
  const [{ folder, record }, { askLine, isYes }] = await Promise.all([openTrust(cli), import('../consent.js')]);
  if (folder.trusted !== undefined || Object.keys(folder.guarded).length === 0) return;
  const answer = await askLine(
    cli,
    `These settings are in ${listing(folder)}\n` +
      'They can decide where your code and keys go, and what is run. The file may have come with a repository.\n' +
      'Trust this version of it? [y/N] ',
  );
  if (answer !== null) record(isYes(answer));
}

async function openTrust({ cwd, env }: Cli): Promise<Pick<SettingsFiles, 'folder'> & { record(yes: boolean): void }> {
  const [{ homeFolder, settingsFiles }, { recordTrust }] = await Promise.all([
    import('../../../settings/settings.js'),
    import('../../../settings/trust.js'),
  ]);
  const { folder } = settingsFiles({ cwd, env });
  return { folder, record: (yes) => recordTrust(folder, homeFolder(env), yes) };
}

function listing({ path, guarded }: SettingsFiles['folder']): string {
  const lines = Object.entries(guarded).map(([name, value]) => `  ${name}: ${oneLine(JSON.stringify(value))}`);
  return [oneLine(path), ...lines].join('\n');
}
