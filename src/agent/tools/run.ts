import { z } from 'zod';
import { differing } from '../../core/snapshot.js';
import type { Setting, Shell } from '../../core/tools.js';
import { provide } from '../packages.js';
import { clip } from '../template.js';
import { type Desk, defineTool, type Use } from './tool.js';

const outputChars = 12_000;
const mostListed = 30;
/** In a file's path or its first lines: the project has something to look at. */
const showsScreen = /\.(?:html?|[jt]sx|vue|svelte)\b|\b(?:tkinter|pygame|flask|django|fastapi|express|net\/http)\b/;

const hasShell = ({ shell }: Desk): boolean => shell !== null;
async function settingOf(use: Use): Promise<Setting> {
  const { snapshot } = use.editor;
  return { target: use.target, snapshot, packages: (await provide(snapshot, use)).packages };
}

export const run = defineTool({
  name: 'run',
  description:
    "Runs a bash command in a sandbox, in the project's folder, with the project's tools and packages, but no network and no git history. What it changes in the project is kept, so use it for moves, deletions, renames over many files, formatters and generators, and keep scratch files in /tmp. A process that is started with & lives on.",
  input: z.object({
    command: z.string().min(1),
    seconds: z.int().min(1).max(900).optional().describe('The time limit; 120 by default'),
  }),
  available: hasShell,
  subject: ({ command }) => command,
  async use({ command, seconds = 120 }, use) {
    const { editor } = use;
    const before = editor.snapshot;
    const { code, output, proposed, remarks } = await (use.shell as Shell).run(
      await settingOf(use),
      command,
      seconds * 1000,
    );
    const refusals = await editor.accept(proposed, { command, byTool: true });
    const changed = differing(before, editor.snapshot).map((path) => (editor.snapshot[path] ? path : `${path} (gone)`));
    const lines = [
      clip(output.trimEnd(), outputChars),
      code !== null && `[exit ${code}]`,
      ...remarks,
      changed.length > 0 && `[changed: ${some(changed).join(', ')}]`,
      ...some(refusals.map(({ reason }) => `[undone: ${reason}]`)),
    ];
    return { text: lines.filter(Boolean).join('\n'), failed: code !== 0 || refusals.length > 0 };
  },
});

function some(items: string[]): string[] {
  return items.length <= mostListed ? items : [...items.slice(0, mostListed), `and ${items.length - mostListed} more`];
}

export const browse = defineTool({
  name: 'browse',
  description:
    'Opens the program as a user does, performs some actions, and gives what the page then holds, its console and a screenshot. Without `url` it starts the project afresh: its page, its server or its desktop window. For a server that you started with run, give its address. Cookies and storage last from one call to the next.',
  input: z.object({
    url: z.string().optional().describe("http://localhost:PORT/…, or a page's path in the project"),
    actions: z
      .array(
        z.object({
          do: z.enum(['click', 'fill', 'press', 'hold', 'select', 'drag', 'wait', 'goto', 'evaluate']),
          target: z
            .string()
            .optional()
            .describe('A Playwright selector, such as role=button[name="Add"]; or x,y; for hold, a key'),
          value: z.string().optional().describe('The text, key, option, drop target, milliseconds, address or script'),
        }),
      )
      .max(40)
      .default([]),
    width: z.int().min(240).max(2000).optional().describe("The page's width in pixels"),
  }),
  available: (desk, files) =>
    hasShell(desk) &&
    (/^(?:page|server|window)$/.test(desk.target.kind) ||
      [...files].some(([path, text]) => showsScreen.test(`${path} ${text.slice(0, 600)}`))),
  subject: ({ url = 'the program', actions }) => [url, ...actions.map((action) => action.do)].join(', '),
  async use(visit, use) {
    const { text, failed, png } = await (use.shell as Shell).browse(await settingOf(use), visit);
    const images = png ? [{ mediaType: 'image/png' as const, hash: await use.effects.blobs.put(png) }] : [];
    return { text: clip(text, outputChars), failed, images };
  },
});
