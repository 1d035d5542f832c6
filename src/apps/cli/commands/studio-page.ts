import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf, SurefootError } from '../../../core/error.js';
import { withStore } from '../../../run/host.js';
import { sharedPage } from '../../studio/share.js';
import type { Cli, Outcome } from '../command.js';
import { shellPath } from '../view/format.js';

/** `show --html`. */
export async function writePage({ cwd, env }: Cli, run: string, file: string): Promise<Outcome> {
  const page = await withStore({ env }, (store) => sharedPage(store, run));
  const html = resolve(cwd, file);
  await writeFile(html, page).catch((cause: unknown) => {
    throw new SurefootError('usage', `The page cannot be written: ${messageOf(cause)}.`, {
      hint: 'Give --html a file in a folder that exists.',
      cause,
    });
  });
  const text = `Wrote ${shellPath(html, cwd)}. It holds the requirement, every prompt and reply, and the code.`;
  return { json: { html }, text };
}
