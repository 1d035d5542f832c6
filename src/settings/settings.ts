import { resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Progress } from '../core/model.js';
import type { ModelChoice } from '../models/open.js';
import { type Layer, type ModelLayer, modelSettingNames, type SettingsInput } from './schema.js';
import { fromCaller, fromEnvironment, fromFile, type SettingsFile } from './sources.js';
import { isTrusted, needingTrust } from './trust.js';

export type { SettingsInput };

export interface ModelSettings {
  /** Absent: the default local model. */
  model?: string;
  baseUrl?: string;
  /** Overrides what is known or found out about the model. */
  profile?: ModelChoice['profile'];
}

type Defaulted = 'chain' | 'sandbox' | 'install' | 'strict' | 'seed';
type Plain = Omit<Layer, keyof ModelLayer | 'roles' | 'maxTime' | Defaulted> & Required<Pick<Layer, Defaulted>>;

/** Resolved settings. They are stored with the run, so they never hold a key. */
export interface Settings extends ModelSettings, Plain {
  /** A model for each role, by the role's name in the chain. `ofFolder`: the working folder's file chose it. */
  roles: Record<string, ModelSettings & { ofFolder?: true }>;
  maxTimeMs?: number;
}

export interface Surroundings {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** By default `homeFolder(env)`. */
  home?: string;
  /** Hears which settings were ignored. Without it, that is a warning of the process. */
  onEvent?(notice: Extract<Progress, { type: 'notice' }>): void;
}

const defaults: Settings = { roles: {}, chain: 'surefoot', sandbox: 'auto', install: false, strict: false, seed: 0 };

/** Where runs, models and the user's own settings are kept. */
export function homeFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.SUREFOOT_HOME || envPaths('surefoot', { suffix: '' }).data);
}

export function providerOf(model: string | undefined): string {
  return model?.split(':')[0] ?? 'local';
}

export interface SettingsFiles {
  own: SettingsFile;
  /** `guarded` is the part that counts only if it is `trusted`. */
  folder: SettingsFile & { guarded: Layer; trusted?: boolean };
}

export function settingsFiles({ cwd = '.', env = process.env, home = homeFolder(env) }: Surroundings): SettingsFiles {
  const [own, folder] = [fromFile(resolve(home, 'surefoot.yaml')), fromFile(resolve(cwd, 'surefoot.yaml'))];
  if (folder.path === own.path) folder.layer = {};
  return {
    own,
    folder: { ...folder, guarded: needingTrust(folder, own.layer), trusted: isTrusted(folder, home, env) },
  };
}

/** What is given wins, then SUREFOOT_* variables, the working folder's file, the user's own file, and the defaults. */
export async function loadSettings(given: SettingsInput, around: Surroundings = {}): Promise<Settings> {
  const { cwd = '.', env = process.env, onEvent = ({ message }) => process.emitWarning(message) } = around;
  const { own, folder } = settingsFiles(around);
  const ignored = folder.trusted ? [] : Object.keys(folder.guarded);
  const message = `Ignored in ${folder.path}: ${ignored.join(', ')}. To allow this version of the file, run: surefoot trust`;
  if (ignored.length > 0) onEvent({ type: 'notice', message });
  const allowed = Object.fromEntries(Object.entries(folder.layer).filter(([name]) => !ignored.includes(name)));
  const fromFiles = apply(apply(defaults, own.layer), allowed, true);
  return overrideSettings(apply(fromFiles, fromEnvironment(env, cwd)), given, around);
}

/** For resume: only what is given replaces what the run stored. */
export function overrideSettings(stored: Settings, given: SettingsInput, { cwd = '.' }: Surroundings = {}): Settings {
  return apply(stored, fromCaller(given, cwd));
}

/** A role's own settings over the run's, by the same rule as one source over another. */
export function modelForRole(settings: Settings, role: string): ModelSettings {
  const { model, baseUrl, profile }: ModelSettings = settings.roles[role] ?? {};
  const general = { ...settings, model: settings.model ?? (model && 'local:') };
  return defined(applyModel(general, { model, baseUrl, ...profile }));
}

function apply(below: Settings, layer: Layer, ofFolder?: true): Settings {
  const { roles: given = {}, maxTime: maxTimeMs, ...rest } = layer;
  const plain = Object.entries({ ...rest, maxTimeMs }).filter(([name]) => !modelSettingNames.includes(name));
  // A model or a server that the user names holds for every role, whatever the working folder's file says.
  const isBeaten = ({ ofFolder, model = below.model, baseUrl }: Settings['roles'][string]): unknown =>
    ofFolder && (layer.model || (layer.baseUrl && (baseUrl || providerOf(model) !== providerOf(below.model))));
  const roles = Object.fromEntries(Object.entries(below.roles).filter(([, role]) => !isBeaten(role)));
  for (const [id, role] of Object.entries(given))
    roles[id] = defined({ ...applyModel(roles[id] ?? {}, role), ofFolder });
  return defined({ ...below, ...applyModel(below, layer), ...defined(Object.fromEntries(plain)), roles });
}

/** An address belongs to the provider that it was given with, and a profile to its model: neither outlives them. */
function applyModel(below: ModelSettings, layer: ModelLayer): ModelSettings {
  const { model = below.model, window, outputLimit, editFormat, strength, tools, images, reasoning, price } = layer;
  const given = defined({ window, outputLimit, editFormat, strength, tools, images, reasoning, price });
  const sameModel = !below.model || below.model === model;
  const sameProvider = !below.model || providerOf(below.model) === providerOf(model);
  const baseUrl = layer.baseUrl ?? (sameProvider ? below.baseUrl : undefined);
  const profile = { ...(sameModel && below.profile), ...given };
  return { model, baseUrl, profile: Object.keys(profile).length > 0 ? profile : undefined };
}

function defined<Value extends object>(value: Value): Value {
  return Object.fromEntries(Object.entries(value).filter(([, member]) => member !== undefined)) as Value;
}
