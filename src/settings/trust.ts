import { SurefootError } from '../core/error.js';
import { anthropicEndpoint } from '../models/anthropic/endpoint.js';
import { ollamaEndpoint } from '../models/ollama/endpoint.js';
import { openAiEndpoint } from '../models/openai/endpoint.js';
import type { Layer } from './schema.js';
import type { ModelSettings, Settings } from './settings.js';

// A surefoot.yaml in the working folder may have come with somebody else's repository.

const endpoints: Record<string, typeof openAiEndpoint> = {
  openai: openAiEndpoint,
  anthropic: anthropicEndpoint,
  ollama: ollamaEndpoint,
};

export function providerOf(model: string | undefined): string {
  return model?.split(':')[0] ?? 'local';
}

/** Refuses what such a file may never say. */
export function refuseGrants(layer: Layer, file: string, ownFile: string): void {
  const refuse = (action: string, flag: string, variable: string): never => {
    throw new SurefootError('usage', `${file} may not ${action}: such a file can come with somebody's repository.`, {
      hint: `Remove the line. If you want it, pass ${flag}, set ${variable}, or put it in ${ownFile}.`,
    });
  };
  if (layer.sandbox === 'none') refuse('turn the sandbox off', '--sandbox none', 'SUREFOOT_SANDBOX=none');
  if (layer.web || layer.searchUrl) refuse('send queries to the web', '--web', 'SUREFOOT_WEB');
  if (layer.imageUrl) refuse('name an image service', '--image-url', 'SUREFOOT_IMAGE_URL');
  if (layer.docs) refuse('put a folder into prompts', '--docs', 'SUREFOOT_DOCS');
  if (layer.webRecord) refuse('write search results to a file', '--web-record', 'SUREFOOT_WEB_RECORD');
  if (layer.install) refuse('consent to installing packages', '--install', 'SUREFOOT_INSTALL=true');
}

export function refuseRedirectedKeys(choices: ModelSettings[], env: NodeJS.ProcessEnv, ownFile: string): void {
  for (const { model, baseUrl, baseUrlFrom } of choices) {
    const endpoint = baseUrlFrom ? endpoints[providerOf(model)]?.(env, baseUrl) : undefined;
    if (!endpoint?.key) continue;
    const key = endpoint.keyVariable;
    throw new SurefootError('usage', `${baseUrlFrom} may not send ${key} to ${baseUrl}.`, {
      hint: `If you trust that server, pass --base-url, set SUREFOOT_BASE_URL, or move "baseUrl" to ${ownFile}. If it needs no key, unset ${key}.`,
    });
  }
}

export function refuseUnconfinedCommand(settings: Settings, ownFile: string): void {
  if (settings.testCmdFrom && settings.sandbox === 'none') {
    throw new SurefootError('usage', `${settings.testCmdFrom} may not run its "testCmd" while the sandbox is off.`, {
      hint: `If you trust the command, pass --test-cmd, set SUREFOOT_TEST_CMD, or move it to ${ownFile}.`,
    });
  }
}
