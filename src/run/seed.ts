import { SurefootError } from '../core/error.js';
import type { Blobs, Snapshot } from '../core/snapshot.js';
import { checkPath } from '../project/paths.js';
import { readFolder } from '../project/pin.js';
import { maskSecrets } from '../project/secrets.js';
import { createWorkspace } from '../project/workspace.js';
import { projectFolder } from './repository.js';

const mostFiles = 200;
/** What ChatDev leaves beside a project. */
const records = /\.(?:log|prompt)$|^(?:ChatChain|Phase|Role)Config\.json$|^meta\.txt$/;

/** A copy of a small folder for a build to start from, without what is ignored or secret. */
export async function seedFrom(path: string, cwd: string, blobs: Blobs): Promise<Snapshot> {
  const dir = await projectFolder(path, cwd);
  const files = (await readFolder(dir)).files.flatMap(({ path, bytes, hidden, mode }) =>
    bytes && !hidden && mode !== '120000' && !records.test(path) && 'path' in checkPath(path)
      ? [[path, bytes] as const]
      : [],
  );
  const hint = 'Use surefoot change, which is made for existing projects.';
  if (files.length > mostFiles) throw new SurefootError('usage', `${dir} has more than ${mostFiles} files.`, { hint });
  const [secret] = files.find(([, bytes]) => maskSecrets(bytes.toString()) !== bytes.toString()) ?? [];
  if (secret)
    throw new SurefootError('usage', `${secret} seems to hold a secret, which would reach the model.`, { hint });
  return createWorkspace(blobs).write({}, files);
}
