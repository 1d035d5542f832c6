import type { Effects, InstallRequest } from '../../core/effects.js';
import type { PackageStatus } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import type { Snapshot } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import type { Checker } from '../../proof/checker.js';
import { isManifest } from '../../toolchains/units.js';
import type { Recorder } from './recorder.js';

export type Consent = (packages: string[]) => Promise<boolean>;

/** The effect that scaffolds and installs. Nobody is asked twice about one package, nor again after saying no. */
export function createInstall(
  checker: Pick<Checker, 'lacking' | 'install' | 'scaffold'>,
  recorder: Recorder,
  granted: boolean,
  consent?: Consent,
  agreedBefore: string[] = [],
): Effects['install'] {
  async function allowedOf(names: string[]): Promise<string[]> {
    const answers = recorder.all('install').flatMap((event) => event.result);
    const agreed = new Set(answers.filter(({ status }) => status !== 'declined').map(({ name }) => name));
    for (const name of agreedBefore) agreed.add(name);
    const fresh = names.filter((name) => !agreed.has(name));
    const mayAsk = fresh.length > 0 && !answers.some(({ status }) => status === 'declined');
    const yes = granted || (mayAsk && (await consent?.(fresh)) === true);
    return names.filter((name) => yes || agreed.has(name));
  }

  return async (key, asked, signal) => {
    const { language, names, snapshot, scaffold } = asked;
    const manifests =
      snapshot &&
      Object.entries(snapshot)
        .filter(([path]) => isManifest(path))
        .sort();
    const request = hashValue({
      language,
      packages: names,
      granted,
      ...(manifests && { manifests }),
      ...(scaffold && { scaffold: asked.target }),
    });
    // What the user's folder merely lacks is no fault of the change.
    const told = (packages: PackageStatus[]): PackageStatus[] =>
      packages.filter(({ name, status }) => names.includes(name) || status === 'installed');
    const earlier = recorder.recorded('install', request);
    if (earlier) return { packages: told(earlier.result), files: {}, ...earlier.made };

    const wanted = scaffold ? names : await checker.lacking(asked);
    if (wanted.length === 0 && !scaffold) return { packages: [], files: {} };
    const allowed = await allowedOf(wanted);
    signal.throwIfAborted();
    const began = Date.now();
    const { packages, ...made } = await perform({ ...asked, names: allowed }, allowed.length === wanted.length, signal);
    const declined = wanted
      .filter((name) => !allowed.includes(name))
      .map((name) => ({ name, status: 'declined' as const }));
    const result = [...packages, ...declined].sort((a, b) => wanted.indexOf(a.name) - wanted.indexOf(b.name));
    const hasFiles = Object.keys(made.files).length > 0;
    await recorder.emit({ type: 'install', key, request, result, ...(hasFiles && { made }), ms: Date.now() - began });
    return { packages: told(result), ...made };
  };

  async function perform(
    request: InstallRequest,
    whole: boolean,
    signal: AbortSignal,
  ): Promise<{ packages: PackageStatus[]; files: Snapshot; target?: Target }> {
    if (request.scaffold) return whole ? checker.scaffold(request.target, signal) : { packages: [], files: {} };
    return request.names.length > 0 ? checker.install(request, signal) : { packages: [], files: {} };
  }
}
