import type { Command } from 'commander';
import type { SettingsInput } from '../run/settings.js';

export type RunFlags = Omit<SettingsInput, 'roles'> & { out?: string; json?: boolean; roleModel?: string[] };

/** The settings that any command which calls a model takes. None has a default here, so that other sources can give one. */
export function addRunFlags(command: Command): void {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  command
    .optionsGroup('Model:')
    .option('-m, --model <spec>', 'local:NAME, openai:NAME, ollama:NAME or anthropic:NAME')
    .option('--base-url <url>', "the model's server")
    .option('--role-model <role=spec>', 'a model for one role; may be repeated', collect)
    .option('--window <tokens>', "the model's context window")
    .option('--seed <n>', 'the seed for sampling (default: 0)')
    .optionsGroup('Limits:')
    .option('--max-cost <usd>', 'stop before spending more than this')
    .option('--max-tokens <n>', 'stop before using more tokens than this')
    .option('--max-time <duration>', 'stop after this long, such as 90s or 1h30m')
    .optionsGroup('Checks:')
    .option('--install', 'install third-party packages without asking')
    .option('--sandbox <mode>', 'auto, or none to run generated code unconfined')
    .option('--strict', 'exit with 1 when the verdict is unproven')
    .optionsGroup('Options:');
}

export async function settingsFrom({ out: _out, json: _json, roleModel, ...given }: RunFlags): Promise<SettingsInput> {
  const { roleModels } = await import('../run/settings-sources.js');
  return roleModel ? { ...given, roles: roleModels(roleModel) } : given;
}
