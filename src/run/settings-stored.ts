import { openStore } from '../store/open.js';
import { homeFolder, type Settings } from './settings.js';

/** The settings that a run last worked with, whichever source gave them. */
export async function storedSettings(run: string, env: NodeJS.ProcessEnv): Promise<Settings | undefined> {
  const store = await openStore({ home: homeFolder(env) });
  try {
    const last = (await store.events(run)).findLast((event) => 'definition' in event);
    if (!last) return undefined;
    return JSON.parse(new TextDecoder().decode(await store.blobs.get(last.definition))).settings;
  } finally {
    await store.close();
  }
}
