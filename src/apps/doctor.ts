import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { messageOf, SurefootError } from '../core/error.js';
import { openStore } from '../journal/open.js';
import { describeLocalModel } from '../models/local/index.js';
import { openModel } from '../models/open.js';
import { diagnoseSandbox } from '../sandbox/open.js';
import { diagnoseServices } from '../sandbox/services.js';
import {
  homeFolder,
  loadSettings,
  type ModelSettings,
  modelForRole,
  type Settings,
  type SettingsInput,
  type Surroundings,
  settingsFiles,
} from '../settings/settings.js';
import { languageFor, languages } from '../toolchains/index.js';
import { findBrowser } from '../toolchains/web/browser.js';

export interface Item {
  name: string;
  /** A `problem` stops a build. With a `warning`, some kinds of program or check are out of reach. */
  status: 'ok' | 'warning' | 'problem';
  detail: string;
  /** The cure. */
  hint?: string;
}

export interface Diagnosis {
  ok: boolean;
  checks: Item[];
}

type Env = NodeJS.ProcessEnv;

const keyVariables = ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'OPENROUTER_API_KEY', 'OLLAMA_API_KEY'];
const serverPatienceMs = 15_000;

const tools = [
  { name: 'git', without: 'a project gets no history' },
  { name: 'curl', without: 'examples that call curl are not run' },
  { name: 'Xvfb', without: 'windows are not probed' },
  { name: 'xdotool', without: 'windows get no keys or clicks' },
  { name: 'Chromium', without: 'pages are not probed' },
];

/** Tries what a build needs. It downloads nothing, calls no model and never shows a key. */
export async function diagnose(given: SettingsInput = {}, around: Surroundings = {}): Promise<Diagnosis> {
  const { env = process.env, home = homeFolder(env) } = around;
  let settings: Settings | undefined;
  const ignored: string[] = [];
  const settingsItem = await attempt('Settings', 'problem', async () => {
    settings = await loadSettings(given, { ...around, onEvent: ({ message }) => ignored.push(message) });
    const files = new Set(
      Object.values(settingsFiles(around))
        .map(({ path }) => path)
        .filter(existsSync),
    );
    return files.size > 0 ? [...files].join(', ') : 'no surefoot.yaml';
  });
  const keys = keyVariables.filter((variable) => env[variable]?.trim());
  const wanted = languageFor(settings?.language ?? 'python').name;
  const found = await Promise.all([
    nodeItem(),
    ignored.length > 0
      ? ({ ...settingsItem, status: 'warning', hint: ignored.join(' ') } satisfies Item)
      : settingsItem,
    attempt('Store', 'problem', () => tryStore(home, env)),
    sandboxItem(settings),
    languageItems(wanted, home),
    ...tools.map((tool) => toolItem(tool, env)),
    diagnoseServices().map(
      ({ title, ok, ...found }): Item => ({ name: title, status: ok ? 'ok' : 'warning', ...found }),
    ),
    { name: 'Keys', status: 'ok', detail: keys.join(', ') || 'none set' } satisfies Item,
    settings
      ? modelItems(settings, home, env)
      : ({ name: 'Model', status: 'warning', detail: 'not checked' } satisfies Item),
  ]);
  const checks = found.flat();
  return { ok: checks.every(({ status }) => status !== 'problem'), checks };
}

async function attempt(name: string, failing: Item['status'], describe: () => Promise<string>): Promise<Item> {
  try {
    return { name, status: 'ok', detail: await describe() };
  } catch (error) {
    return {
      name,
      status: failing,
      detail: messageOf(error),
      hint: error instanceof SurefootError ? error.hint : undefined,
    };
  }
}

function nodeItem(): Item {
  const detail = process.versions.node;
  if (detail.localeCompare('20.19', 'en', { numeric: true }) >= 0) return { name: 'Node', status: 'ok', detail };
  return { name: 'Node', status: 'problem', detail, hint: 'Install Node 20.19 or later from https://nodejs.org.' };
}

async function tryStore(home: string, env: Env): Promise<string> {
  const store = await openStore({ home, env });
  await store.runs({ limit: 1 }).finally(() => store.close());
  return env.SUREFOOT_DATABASE_URL ? 'PostgreSQL' : home;
}

async function sandboxItem(settings: Settings | undefined): Promise<Item> {
  if (settings?.sandbox === 'none') {
    const detail = 'off: generated code runs with your own rights, files and network';
    return { name: 'Sandbox', status: 'warning', detail, hint: 'Set "sandbox" to auto.' };
  }
  const { ok, detail, hint } = await diagnoseSandbox();
  return { name: 'Sandbox', status: ok ? 'ok' : 'problem', detail, hint };
}

/** Languages that share their tools, as TypeScript does Node, are one item. */
function languageItems(wanted: string, home: string): Promise<Item[]> {
  const checked = languages.filter((language) => language.checked && language.units);
  const distinct = checked.filter(({ units }, at) => checked.findIndex((each) => each.units === units) === at);
  const items = distinct.map((language) =>
    attempt(language.title, language.name === wanted ? 'problem' : 'warning', async () => {
      const toolchain = await language.toolchain(join(home, 'cache'));
      await toolchain.close();
      return toolchain.description;
    }),
  );
  return Promise.all(items);
}

async function toolItem({ name, without }: (typeof tools)[number], env: Env): Promise<Item> {
  const path = await (name === 'Chromium' ? findBrowser(env) : which(name, { path: env.PATH, nothrow: true }));
  if (path) return { name, status: 'ok', detail: path };
  const hint = `Install it; on Debian or Ubuntu: sudo apt-get install ${name.toLowerCase()}`;
  return { name, status: 'warning', detail: `not found, so ${without}`, hint };
}

async function modelItems(settings: Settings, home: string, env: Env): Promise<Item[]> {
  const items = await modelItem('Model', settings, home, env);
  for (const role of Object.keys(settings.roles)) {
    items.push(...(await modelItem(`Model (${role})`, modelForRole(settings, role), home, env)));
  }
  return items.filter((item, at) => items.findIndex(({ name }) => name === item.name) === at);
}

async function modelItem(name: string, choice: ModelSettings, home: string, env: Env): Promise<Item[]> {
  const isLocal = choice.model?.startsWith('local:') ?? true;
  if (isLocal && !choice.baseUrl) {
    return localItems(name, choice.model?.slice('local:'.length), home).catch(async (error) => [
      await attempt(name, 'problem', () => Promise.reject(error)),
    ]);
  }
  const item = await attempt(name, 'problem', async () => {
    const model = await openModel(choice, { home, env, signal: AbortSignal.timeout(serverPatienceMs) });
    await model.close();
    const { spec, window, logprobs } = model.profile;
    const price = model.price(1, 1) === null ? ', price unknown' : '';
    return `${spec}, window of ${window} tokens${logprobs ? '' : ', no token probabilities'}${price}`;
  });
  return [
    item.status === 'ok' ? item : { ...item, hint: item.hint ?? 'Check the server and the key, or run: surefoot init' },
  ];
}

async function localItems(name: string, modelName: string | undefined, home: string): Promise<Item[]> {
  const { engine, notice, ...model } = await describeLocalModel(modelName, { modelsDir: join(home, 'models') });
  const elsewhere = 'To use Ollama or a key instead, run: surefoot init';
  const engineItem: Item = engine.installed
    ? { name: 'Engine', status: 'ok', detail: `llama.cpp on ${engine.device}, ${engine.threads} threads` }
    : {
        name: 'Engine',
        status: 'problem',
        detail: engine.problem,
        hint: `Reinstall with optional dependencies. ${elsewhere}`,
      };
  const detail = `local:${model.name}, ${model.onDisk ? 'on disk' : 'to be downloaded by the first build'}`;
  const hint = notice ?? (model.onDisk ? undefined : elsewhere);
  return [engineItem, { name, status: hint ? 'warning' : 'ok', detail, hint }];
}
