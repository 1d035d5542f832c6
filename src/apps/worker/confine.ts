import { isDeepStrictEqual } from 'node:util';
import { SurefootError } from '../../core/error.js';
import { type ModelSettings, modelForRole, providerOf, type Settings } from '../../settings/settings.js';

/**
 * Whose word counts for each setting; a new one does not compile until it is placed here.
 * `worker`: it names a file or an address, or sends something off the machine.
 */
const sources = {
  model: 'checked',
  baseUrl: 'checked',
  roles: 'checked',
  sandbox: 'checked',
  install: 'checked',
  allowHosts: 'worker',
  unconfinedRun: 'worker',
  docs: 'worker',
  imageModel: 'worker',
  imageUrl: 'worker',
  web: 'worker',
  searchUrl: 'worker',
  webRecord: 'worker',
  webReplay: 'worker',
  profile: 'submitter',
  chain: 'submitter',
  language: 'submitter',
  testCmd: 'submitter',
  strict: 'submitter',
  seed: 'submitter',
  maxCost: 'submitter',
  maxTokens: 'submitter',
  maxTimeMs: 'submitter',
  challengeTime: 'submitter',
  atCap: 'submitter',
  skip: 'submitter',
  effort: 'submitter',
  interactive: 'submitter',
  gate: 'submitter',
  estimator: 'submitter',
  experience: 'submitter',
  experienceFloor: 'submitter',
  experienceTokens: 'submitter',
  holdOut: 'submitter',
  thresholds: 'submitter',
} satisfies Record<keyof Settings, 'submitter' | 'worker' | 'checked'>;

/** The settings that a worker runs with. `offered` are more models and servers than its own settings name. */
export function confine(sent: Settings, own: Settings, offered: ModelSettings[]): Settings {
  const known = [own, ...Object.keys(own.roles).map((role) => modelForRole(own, role)), ...offered];
  const general = sent.model || sent.baseUrl ? sent : { ...own, profile: { ...own.profile, ...sent.profile } };
  const plain = Object.entries(sources).flatMap(([key, source]) => {
    const name = key as keyof Settings;
    if (source === 'checked') return [];
    if (source === 'worker' && sent[name] !== undefined && !isDeepStrictEqual(sent[name], own[name])) {
      throw new SurefootError('usage', `The setting "${name}" is the worker's to make, and it has another value.`, {
        hint: 'Leave it out, or set it on the workers.',
      });
    }
    return [[name, (source === 'worker' ? own : sent)[name]]];
  });
  const settings: Settings = {
    ...Object.fromEntries(plain),
    ...admit(general, known),
    roles: sent.roles,
    sandbox: sent.sandbox === 'none' && own.sandbox === 'none' ? 'none' : 'auto',
    install: sent.install === true && own.install,
  };
  const roles = Object.keys(sent.roles).map((role) => [role, admit(modelForRole(settings, role), known)]);
  return { ...settings, roles: Object.fromEntries(roles) };
}

/** A provider's key goes only to a server that the worker names for that provider, or to the provider's own. */
function admit({ model, baseUrl, profile }: ModelSettings, known: ModelSettings[]): ModelSettings {
  const provider = providerOf(model);
  const alike = known.filter((choice) => providerOf(choice.model) === provider);
  if (provider === 'local') {
    // Its name is a path on the worker's disk, or a download.
    if (alike.some((choice) => choice.model === model) || (!model && !baseUrl)) return { model, profile };
    throw refusal(`the model ${model ?? 'local:'}`, `--offer ${model ?? 'local:'}`);
  }
  const server = baseUrl
    ? alike.find((choice) => choice.baseUrl?.replace(/\/$/, '') === baseUrl.replace(/\/$/, ''))
    : (alike.find((choice) => choice.model === model) ?? alike[0] ?? {});
  if (!server) throw refusal(`the server ${baseUrl} for ${provider} models`, `--offer ${model}=${baseUrl}`);
  return { model, baseUrl: server.baseUrl, profile };
}

function refusal(what: string, flag: string): SurefootError {
  return new SurefootError('usage', `The worker does not offer ${what}.`, {
    hint: `Leave it out to use the worker's own, or have the workers started with: ${flag}`,
  });
}
