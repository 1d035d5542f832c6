import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Cli } from '../command.js';
import type { RunFlags } from '../flags.js';

export interface ChatDevFlags {
  task?: string;
  name?: string;
  org?: string;
  config?: string;
  path?: string;
}

export function addChatDevFlags(command: Command): void {
  command
    .optionsGroup('As in ChatDev:')
    .option('--task <text>', 'the requirement')
    .option('--name <name>', 'deliver to WareHouse/<name>_<org>_<time>')
    .option('--org <name>', 'the organisation in that name')
    .option('--config <company>', 'a folder under CompanyConfig/, or Default')
    .option('--path <dir>', 'start from a copy of this code')
    .optionsGroup('Options:');
}

/** What ChatDev's command line means here. Our own flags win. */
export function fromChatDev({ task, name, org, config }: ChatDevFlags, flags: RunFlags, { cwd, env }: Cli): RunFlags {
  const word = (text: string): string => text.replace(/[^\p{L}\p{N}_-]+/gu, '_');
  const time = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
  const named = name ?? org;
  const out =
    named === undefined
      ? undefined
      : join('WareHouse', `${word(name ?? 'Project')}_${word(org ?? 'DefaultOrganization')}_${time}`);
  const company = config && resolve(cwd, 'CompanyConfig', config);
  const chain = company && existsSync(company) ? company : config === 'Default' ? 'chatdev' : config;
  // Many other tools set BASE_URL, so a key follows it only on a command line that is ChatDev's.
  const served = task !== undefined && (flags.model ?? env.SUREFOOT_MODEL)?.startsWith('openai:');
  return {
    ...flags,
    out: flags.out ?? out,
    chain: flags.chain ?? chain,
    baseUrl: flags.baseUrl ?? (served ? env.BASE_URL || undefined : undefined),
  };
}
