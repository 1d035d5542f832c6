import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isMap, parseDocument } from 'yaml';
import { messageOf, SurefootError } from '../core/error.js';
import { type DetectedProvider, detectProviders } from '../models/detect.js';
import { modelSettingNames } from './schema.js';
import { homeFolder, loadSettings, type Surroundings } from './settings.js';
import { fromCaller, fromFile } from './sources.js';

interface Choice {
  model?: string;
  baseUrl?: string;
}

export interface Initialised extends Choice {
  /** The user's own settings file. */
  file: string;
  written: boolean;
  found: DetectedProvider[];
  /** Why builds in this folder will not use the model after all. */
  warning?: string;
}

/** Writes the given model, or else the first one found, to the user's own settings. The rest of that file is kept. */
export async function initSettings(
  { force, ...given }: Choice & { force?: boolean },
  around: Surroundings = {},
): Promise<Initialised> {
  const { cwd = '.', env = process.env, home = homeFolder(env) } = around;
  const { path: file, layer: before } = fromFile(resolve(home, 'surefoot.yaml'));
  const named = fromCaller(given, cwd);
  if (named.baseUrl && !named.model) {
    throw new SurefootError('usage', 'A base URL needs a model.', { hint: 'Add one, as in --model openai:NAME.' });
  }
  const found = named.model ? [] : await detectProviders(env);
  const best = found.find(({ spec }) => spec);
  const { model, baseUrl } = best?.spec ? { model: best.spec, baseUrl: best.baseUrl } : named;
  if (!model) return { file, written: false, found, model: before.model, baseUrl: before.baseUrl };

  const written = before.model !== model || before.baseUrl !== baseUrl;
  const chosenBefore = before.model ?? before.baseUrl;
  if (written && chosenBefore && !force) {
    throw new SurefootError('usage', `${file} already names ${chosenBefore}.`, {
      hint: `Add --force to replace it with ${model}${baseUrl ? ` at ${baseUrl}` : ''}. Your other settings are kept.`,
    });
  }
  // What described the old model goes with it.
  const dropped = chosenBefore ? modelSettingNames.filter((name) => name !== 'model') : [];
  if (written) await save(file, { model, baseUrl }, dropped);
  const warning = await loadSettings({}, { ...around, onEvent: () => {} }).then(
    (used) =>
      used.model === model ? undefined : `Here, SUREFOOT_MODEL or ./surefoot.yaml picks ${used.model} instead.`,
    messageOf,
  );
  return { file, written, found, model, baseUrl, warning };
}

async function save(file: string, choice: Choice, dropped: string[]): Promise<void> {
  try {
    const document = parseDocument(existsSync(file) ? await readFile(file, 'utf8') : '', { schema: 'failsafe' });
    if (!isMap(document.contents)) document.contents = null;
    for (const name of dropped) document.delete(name);
    for (const [name, value] of Object.entries(choice)) if (value) document.set(name, value);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFileAtomic(file, String(document));
  } catch (cause) {
    throw new SurefootError('setup', `${file} cannot be written: ${messageOf(cause)}.`, {
      hint: 'Free some space, or set SUREFOOT_HOME to a folder that you can write to.',
      cause,
    });
  }
}
