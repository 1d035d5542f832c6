import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { messageOf, SurefootError } from '../../core/error.js';
import { imageTypeOf } from '../../core/images.js';
import type { Blobs, Workspace } from '../../core/snapshot.js';
import type { Attachment, Task } from '../../core/task.js';
import { checkPath } from '../../project/paths.js';
import { isSecretFile } from '../../project/secret-files.js';
import { maskSecrets } from '../../project/secrets.js';
import type { Host } from '../host.js';

/** A path, or a file that is on no disk. */
export type Attached = string | { name: string; bytes: Uint8Array };

const mostBytes = 20 * 2 ** 20;
const mostFiles = 20;

/**
 * Stores what the user attached. A file that the request names, that lies in the working folder and that `has` does
 * not know as the project's, is offered and never just taken.
 */
export async function attachmentsOf(
  { requirement, quoted }: Pick<Task, 'requirement' | 'quoted'>,
  given: Attached[] = [],
  blobs: Blobs,
  host: Host,
  has: (path: string) => boolean = () => false,
): Promise<Attachment[] | undefined> {
  const names = given.map((file) => basename(typeof file === 'string' ? file : file.name));
  const lying = (quoted ? [] : namedIn(requirement, host.cwd)).filter(
    (path) => !names.includes(basename(path)) && !has(path),
  );
  const taken = lying.length > 0 && (await host.offer?.(lying));
  if (lying.length > 0 && !host.offer) {
    const message = `The request names ${lying.join(', ')}, which lies here but was not attached, so no role sees it. To give it, add --attach.`;
    host.onEvent?.({ type: 'notice', message });
  }
  const all = [...given, ...(taken ? lying : [])];
  if (all.length > mostFiles)
    throw new SurefootError('usage', `At most ${mostFiles} files can be attached.`, {
      hint: 'Attach those that matter most.',
    });
  const attachments: Attachment[] = [];
  for (const file of all) {
    const { name, bytes } = load(file, host.cwd);
    if (attachments.some((other) => other.name === name))
      throw new SurefootError('usage', `Two attachments are named ${name}.`, { hint: 'Rename one.' });
    const kind = imageTypeOf(bytes) ?? (isUtf8(bytes) && !bytes.includes(0) ? 'text' : 'binary');
    // Latin-1 gives every byte back as it was, whatever the file's encoding.
    const masked =
      bytes.includes(0) || kind.startsWith('image')
        ? bytes
        : Buffer.from(maskSecrets(bytes.toString('latin1'), name), 'latin1');
    attachments.push({ name, kind, bytes: masked.length, hash: await blobs.put(masked) });
  }
  return attachments.length > 0 ? attachments : undefined;
}

function namedIn(request: string, cwd: string): string[] {
  const words = new Set(request.match(/(?<![\p{L}\d_./~-])[\p{L}\d_][\p{L}\d_./-]{0,200}\.[a-z][a-z\d]{0,7}\b/giu));
  return [...words]
    .filter((path) => 'path' in checkPath(path) && !isSecretFile(path) && existsSync(join(cwd, path)))
    .filter((path) => statSync(join(cwd, path)).isFile())
    .slice(0, mostFiles);
}

function load(file: Attached, cwd: string): { name: string; bytes: Buffer } {
  const path = typeof file === 'string' ? file : file.name;
  const refuse = (why: string, hint: string): never => {
    throw new SurefootError('usage', `${path} cannot be attached: ${why}.`, { hint });
  };
  const name = basename(path);
  if ('problem' in checkPath(name)) refuse('its name cannot be that of a file in a project', 'Rename it.');
  if (isSecretFile(path)) refuse('it is a file for secrets', 'Attach a copy without them, under another name.');
  try {
    const entry = typeof file === 'string' ? statSync(resolve(cwd, file)) : null;
    if (entry && !entry.isFile()) throw new Error('it is not a regular file');
    if ((typeof file === 'string' ? (entry?.size ?? 0) : file.bytes.length) > mostBytes)
      throw new Error('it is larger than 20 MiB');
    return { name, bytes: typeof file === 'string' ? readFileSync(resolve(cwd, file)) : Buffer.from(file.bytes) };
  } catch (error) {
    return refuse(messageOf(error), 'Name one file with each --attach. Of a large one, a sample is enough.');
  }
}

export function attached(task: Task, attachments: Attachment[] | undefined): Task {
  return attachments
    ? { ...task, attachments, target: { ...task.target, data: attachments.map(({ name }) => name) } }
    : task;
}

/** The workspace for boxes: each checkout also holds the attachments, where the project has no file of that name. */
export function withAttachments(workspace: Workspace, { attachments = [] }: Task, blobs: Blobs): Workspace {
  return {
    ...workspace,
    async checkout(snapshot, dir, options) {
      await workspace.checkout(snapshot, dir, options);
      for (const { name, hash } of attachments)
        if (!existsSync(join(dir, name))) writeFileSync(join(dir, name), await blobs.get(hash), { flag: 'wx' });
    },
  };
}
