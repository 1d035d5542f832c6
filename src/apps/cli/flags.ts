import type { Command } from 'commander';
import type { SettingsInput } from '../../settings/settings.js';
import { addPaperFlags } from './papers/index.js';
import { repeated } from './values.js';

export type RunFlags = Omit<SettingsInput, 'roles'> & {
  out?: string;
  json?: boolean;
  roleModel?: string[];
  attach?: string[];
};

/** The settings that any command which calls a model takes. None has a default here, so that other sources can give one. */
export function addRunFlags(command: Command): void {
  command
    .optionsGroup('Model:')
    .option('-m, --model <spec>', 'local:NAME, openai:NAME, ollama:NAME or anthropic:NAME')
    .option('--base-url <url>', "the model's server")
    .option('--role-model <role=spec>', 'a model for one role; may be repeated', repeated)
    .option('--window <tokens>', "the model's context window")
    .option('--reasoning <level>', "off, low, medium or high (default: the provider's)")
    .option('--price <in,out>', 'US dollars for a million tokens, where the price is unknown')
    .option('--seed <n>', 'the seed for sampling (default: 0)')
    .optionsGroup('Limits:')
    .option('--effort <level>', 'low, normal (default) or high: more tries cost more tokens')
    .option('--max-cost <usd>', 'stop before spending more than this')
    .option('--max-tokens <n>', 'stop before using more tokens than this')
    .option('--max-time <duration>', 'stop after this long, such as 90s or 1h30m')
    .option('--at-cap <action>', 'stop (default), or deliver the best so far');
  addPaperFlags(command);
  command
    .optionsGroup('Checks:')
    .option('--install', 'install third-party packages without asking')
    .option('--allow-hosts <hosts>', 'hosts that generated code may reach, separated by commas')
    .option('--sandbox <mode>', 'auto, or none to run generated code unconfined')
    .option('--unconfined-run', 'with --sandbox none: let the roles run commands of their own too')
    .option('--challenge-time <duration>', 'how long the checks are challenged with faults (default: 60s)')
    .option('--strict', 'exit with 1 when the verdict is unproven')
    .optionsGroup('Options:')
    .option('--interactive', 'pause for your approval or feedback after design and after testing')
    .option('--skip <names>', 'switch off steps or phases of the chain, separated by commas');
}

export function addAttachFlag(command: Command): void {
  command.option(
    '--attach <path>',
    'a data file, specification, log or image to go with it; may be repeated',
    repeated,
  );
}

export async function settingsFrom({
  out: _out,
  json: _json,
  attach: _attach,
  roleModel,
  ...given
}: RunFlags): Promise<SettingsInput> {
  const { roleModels } = await import('../../settings/sources.js');
  return roleModel ? { ...given, roles: roleModels(roleModel) } : given;
}
