import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hashBytes } from '../core/hash.js';
import { addedSettings, type Layer, modelSettingNames } from './schema.js';
import type { SettingsFile } from './sources.js';

// A surefoot.yaml in the working folder may have come with somebody else's repository.

/** All that such a file may set untrusted. A setting that is not listed, a new one too, needs trust. */
const harmless = ['language', 'seed', 'effort', 'interactive'];
const caps = ['maxCost', 'maxTokens', 'maxTime'] as const;

/** The part of the file that takes the user's trust: what chooses a server, a model, a command or a file, or loosens a limit. */
export function needingTrust({ path, layer }: SettingsFile, own: Layer): Layer {
  const isHarmless = ([name, value]: [string, unknown]): boolean => {
    const cap = caps.find((each) => each === name);
    if (cap) return Number(value) <= (own[cap] ?? Infinity);
    if (name === 'chain') return /^[\w-]+$/.test(String(value)) && !existsSync(resolve(dirname(path), String(value)));
    // A low price would loosen the cap on cost.
    if (name === 'price') return false;
    // A window or an edit format describes the model that it stands beside.
    if (modelSettingNames.includes(name)) return !layer.model && !layer.baseUrl;
    const restricts = { install: false, strict: own.strict || value, sandbox: 'auto', atCap: 'stop' }[name] === value;
    return harmless.includes(name) || addedSettings.get(name)?.isHarmless || restricts;
  };
  return Object.fromEntries(Object.entries(layer).filter((entry) => !isHarmless(entry)));
}

/** An answer holds for one version in one place: the same command means something else in another repository. */
const answerFile = ({ path, fingerprint }: SettingsFile, home: string): string =>
  join(home, 'trust', hashBytes(`${path}\n${fingerprint}`));

/** Undefined if the user was never asked about this version. */
export function isTrusted(file: SettingsFile, home: string, env: NodeJS.ProcessEnv): boolean | undefined {
  if (env.SUREFOOT_TRUST?.split(/[\s,]+/).includes(file.fingerprint)) return true;
  const answer = answerFile(file, home);
  return existsSync(answer) ? readFileSync(answer, 'utf8') === 'yes' : undefined;
}

export function recordTrust(file: SettingsFile, home: string, trusted: boolean): void {
  mkdirSync(join(home, 'trust'), { recursive: true, mode: 0o700 });
  writeFileSync(answerFile(file, home), trusted ? 'yes' : 'no');
}
