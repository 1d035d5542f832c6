import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { messageOf, SurefootError } from '../../core/error.js';

const group = z.looseObject({ hooks: z.array(z.looseObject({ command: z.unknown().optional() })).optional() });
const schema = z.looseObject({ hooks: z.record(z.string(), z.array(group)).optional() });
type ClaudeSettings = z.infer<typeof schema>;

/** Timeouts are in seconds. `if` only saves starting us, and would keep a Stop hook from ever running. */
const events = {
  PreToolUse: { where: { matcher: 'Bash' }, handler: { if: 'Bash(git *)', timeout: 600 } },
  PostToolUse: { where: { matcher: 'Edit|Write' }, handler: { timeout: 60 } },
  Stop: { where: {}, handler: { timeout: 600 } },
};
/** Exit 2 would block Claude, and it is what a usage error gives. Our answers are JSON, with exit 0. */
const ending = ' || exit 1 # surefoot';

/** Replaces our hooks in a settings file with ones that run `command`, or with none for null. True if it changed. */
export async function setClaudeHooks(path: string, command: string | null): Promise<boolean> {
  const { settings, text } = await readClaudeSettings(path);
  const before = JSON.stringify(settings);
  const hooks = settings.hooks ?? {};
  const ours = ({ command: line }: { command?: unknown }): boolean => typeof line === 'string' && line.endsWith(ending);
  const found = Object.entries(hooks).filter(([, groups]) => groups.some((each) => each.hooks?.some(ours)));
  if (command === null && found.length === 0) return false;

  for (const [event, groups] of found) {
    hooks[event] = groups.flatMap((each) => {
      if (!each.hooks?.some(ours)) return [each];
      return each.hooks.every(ours) ? [] : [{ ...each, hooks: each.hooks.filter((handler) => !ours(handler)) }];
    });
  }
  for (const [event, { where, handler }] of command === null ? [] : Object.entries(events))
    hooks[event] = [
      ...(hooks[event] ?? []),
      { ...where, hooks: [{ type: 'command', command: command + ending, ...handler }] },
    ];
  for (const [event] of found) if (hooks[event]?.length === 0) delete hooks[event];
  settings.hooks = Object.keys(hooks).length > 0 ? hooks : undefined;

  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2;
  const next = `${JSON.stringify(settings, null, indent)}\n`;
  if (JSON.stringify(settings) === before) return false;
  await mkdir(dirname(path), { recursive: true });
  if (next === '{}\n') await rm(path);
  else await writeFileAtomic(path, text.includes('\r\n') ? next.replaceAll('\n', '\r\n') : next);
  return true;
}

export async function readClaudeSettings(path: string): Promise<{ settings: ClaudeSettings; text: string }> {
  try {
    const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) =>
      error.code === 'ENOENT' ? '' : Promise.reject(error),
    );
    const settings: ClaudeSettings = JSON.parse(text.trim() || '{}');
    // What the schema returns has its keys in another order.
    const { error } = schema.safeParse(settings);
    if (error) throw new Error(z.prettifyError(error).replace(/\s+/g, ' '));
    return { settings, text };
  } catch (cause) {
    const hint = 'Nothing was changed. Mend the file, or give --only git.';
    throw new SurefootError('usage', `${path} cannot be read as settings: ${messageOf(cause)}`, { hint, cause });
  }
}
