import { basename, extname } from 'node:path';
import { adjust } from '../../chain/adjust.js';
import { loadChain } from '../../chain/load.js';
import { SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import type { Host } from '../../run/host.js';
import { type Definition, speakingRoles } from '../../run/job.js';
import { loadSettings, overrideSettings, type Settings, type SettingsInput } from '../../settings/settings.js';
import { type OutsideAgent, readAgent } from './outside/agent.js';
import type { ArmRecord } from './results.js';

export interface ArmSpec {
  /** By default the chain's name. */
  name?: string;
  /** Laid over the settings that all arms share. */
  settings: SettingsInput;
  thresholds?: Settings['thresholds'];
  /** The file that describes an outside agent, which takes the chain's place. */
  agent?: string;
}

export interface Arm {
  record: ArmRecord;
  definition: Definition;
  agent?: OutsideAgent;
}

/** One arm on one task. It is plain JSON, and holds no hidden check. */
export interface EvalJob {
  /** The same each time that the job is given, so that a run which was begun is continued. */
  run: string;
  requirement: string;
  /** The existing project, if the task is to change one. */
  base?: Record<string, string>;
  definition: Definition;
  out: string;
  /** Use the reply cache. */
  cache: boolean;
}

const reimplementations = ['single', 'single-repair', 'sop', 'chatdev', 'ua-chatdev'];
/** These say where things are or how a run is shown, not what it does. */
const incidental = ['baseUrl', 'ofFolder', 'searchUrl', 'webRecord', 'strict', 'interactive'];
const paths = ['docs', 'webReplay'];

/** Reads `NAME:setting=value,setting=value`. A role's model is `roles.ROLE=SPEC`. */
export function parseArm(text: string): ArmSpec {
  const [, name, list] = /^([^:=]*)(?::(.*))?$/s.exec(text) ?? [];
  const pairs = list ? list.split(/,(?= ?[\w.-]{1,80}=)/).map((pair) => /^([^=]+)=(.*)$/s.exec(pair.trim())) : [];
  const settings: Record<string, unknown> = {};
  for (const pair of name ? pairs : [null]) {
    if (!pair) {
      throw new SurefootError('usage', `"${text}" is not an arm.`, {
        hint: 'Write NAME:SETTING=VALUE,..., such as no-review:chain=surefoot,skip=inspection.',
      });
    }
    const [, key = '', value] = pair;
    if (key.startsWith('roles.')) settings.roles = { ...Object(settings.roles), [key.slice('roles.'.length)]: value };
    else settings[key.replace(/-(\w)/g, (_dash, letter: string) => letter.toUpperCase())] = value;
  }
  return { name: name?.trim(), settings };
}

export async function resolveArms(specs: ArmSpec[], common: SettingsInput, host: Host): Promise<Arm[]> {
  // Delivering at a cap makes the cap a budget that arms share, not a failure.
  const shared: Settings = { atCap: 'deliver', ...(await loadSettings(common, host)), interactive: false };
  const arms = (specs.length > 0 ? specs : [{ settings: {} }]).map((spec) => resolveArm(spec, shared, host));
  const names = arms.map(({ record }) => record.name.toLowerCase());
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (!twice) return arms;
  throw new SurefootError('usage', `Two arms are named "${twice}".`, { hint: 'Name each with --arm NAME:chain=...' });
}

function resolveArm(spec: ArmSpec, shared: Settings, host: Host): Arm {
  const { thresholds } = spec;
  const agent = spec.agent === undefined ? undefined : readAgent(spec.agent, host);
  // That chain asks for one model and nothing else.
  const given = agent ? { ...spec.settings, chain: 'single', skip: [] } : spec.settings;
  const settings = { ...overrideSettings(shared, given, host), ...(thresholds && { thresholds }) };
  const definition = { chain: loadChain(settings.chain, host.cwd), settings };
  const chain = adjust(definition.chain, settings);
  // Refuses a model for a role that the chain does not have.
  speakingRoles(definition);
  const source = spec.agent ?? settings.chain;
  const name = spec.name ?? basename(source, extname(source));
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.+-]{0,59}$/u.test(name)) {
    throw new SurefootError('usage', `"${name}" cannot name an arm.`, {
      hint: 'Give --arm a name of up to 60 letters, digits, dots, dashes and underscores.',
    });
  }
  const { chain: _chain, model = 'local:default', ...rest } = portable(settings);
  const record = {
    name,
    chain: agent ? 'outside agent' : chain.name,
    model: String(model),
    settings: rest,
    fingerprint: hashValue([agent ? { ...agent, reads: [] } : { ...chain, description: '' }, model, rest]).slice(0, 16),
    reimplementation: !agent && reimplementations.includes(chain.name),
  };
  return { record, definition, agent };
}

/** The settings with no address or folder of this machine. */
function portable(settings: Settings): Record<string, unknown> {
  const json = JSON.stringify(settings, (key, value) => {
    if (incidental.includes(key)) return undefined;
    if (typeof value !== 'string') return value;
    return key === 'model' ? portableModel(value) : paths.includes(key) ? basename(value) : value;
  });
  return JSON.parse(json);
}

export function portableModel(spec: string): string {
  return spec.replace(/^(\w+:)[/~].*\//, '$1');
}
