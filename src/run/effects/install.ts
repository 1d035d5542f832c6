import type { Effects } from '../../core/effects.js';
import type { PackageStatus } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import type { Recorder } from './recorder.js';

export type Consent = (packages: string[]) => Promise<boolean>;
type Installer = (language: string, packages: string[], signal: AbortSignal) => Promise<PackageStatus[]>;

/** The effect that installs packages. Nobody is asked twice about one package, nor again after saying no. */
export function createInstall(
  installer: Installer,
  recorder: Recorder,
  granted: boolean,
  consent?: Consent,
): Effects['install'] {
  return async (key, language, packages, signal) => {
    const request = hashValue({ language, packages, granted });
    const earlier = recorder.recorded('install', request);
    if (earlier) return earlier.result;

    const answers = recorder.all('install').flatMap((event) => event.result);
    const agreed = new Set(answers.filter(({ status }) => status !== 'declined').map(({ name }) => name));
    const fresh = packages.filter((name) => !agreed.has(name));
    const mayAsk = fresh.length > 0 && !answers.some(({ status }) => status === 'declined');
    const yes = granted || (mayAsk && (await consent?.(fresh)) === true);
    signal.throwIfAborted();

    const began = Date.now();
    const allowed = packages.filter((name) => yes || agreed.has(name));
    const statuses = allowed.length > 0 ? await installer(language, allowed, signal) : [];
    const result = packages.map(
      (name) => statuses.find((status) => status.name === name) ?? { name, status: 'declined' as const },
    );
    await recorder.emit({ type: 'install', key, request, result, ms: Date.now() - began });
    return result;
  };
}
