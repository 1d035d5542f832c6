import { resolve } from 'node:path';
import { writeOwnFile } from '../../../core/paths.js';
import { withStore } from '../../../run/host.js';
import { sharedPage } from '../../studio/share.js';
import type { Cli, Outcome } from '../command.js';
import { shellPath } from '../view/format.js';

const savedPage = {
  flag: '--html',
  mark: /^<!doctype html>\n.{0,1000}<title>Surefoot<\/title>.*<script id="shared" /s,
};

/** `show --html`. */
export async function writePage({ cwd, env }: Cli, run: string, file: string): Promise<Outcome> {
  const page = await withStore({ env }, (store) => sharedPage(store, run));
  const html = resolve(cwd, file);
  await writeOwnFile(html, page, savedPage);
  const text = `Wrote ${shellPath(html, cwd)}. It holds the requirement, every prompt and reply, and the code.`;
  return { json: { html }, text };
}
