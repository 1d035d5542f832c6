import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { hashBytes } from '../../src/core/hash.js';
import type { ProgramKind } from '../../src/core/task.js';
import type { Outcome } from '../../src/proof/bench.js';
import { probeStart } from '../../src/proof/probes/index.js';
import { openSandbox } from '../../src/sandbox/open.js';
import { languageFor, languageOfPath } from '../../src/toolchains/index.js';
import { toolchainPool } from '../../src/toolchains/toolchains.js';

const root = await mkdtemp(join(tmpdir(), 'surefoot-probe-'));
const tools = toolchainPool(join(root, 'cache'));
const sandboxes = { auto: await openSandbox('auto'), none: await openSandbox('none') };

afterAll(async () => {
  await tools.close();
  await rm(root, { recursive: true, force: true });
});

/** Probes these files with the real toolchain and sandbox. The first file is the entry. */
export async function probe(
  kind: ProgramKind,
  files: Record<string, string>,
  options: { requirement?: string; install?: string[]; declined?: string[]; mode?: 'auto' | 'none' } = {},
): Promise<Outcome & { png?: Buffer }> {
  const dir = await mkdtemp(join(root, 'project-'));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), text);
  }
  const [entry = ''] = Object.keys(files);
  const language = languageOfPath(entry) ?? languageFor('web');
  const toolchain = await tools.toolchainFor(language.name);
  const packages = [
    ...(options.install
      ? (
          await toolchain.install(
            options.install,
            { dir: '', files: new Map(), entry, packages: [] },
            { sandbox: sandboxes.auto },
          )
        ).packages
      : []),
    ...(options.declined ?? []).map((name) => ({ name, status: 'declined' as const })),
  ];
  const stored = new Map<string, Buffer>();
  const result = await probeStart({
    target: { kind, entry, language: language.name },
    tools,
    stepMs: 10_000,
    toolchain,
    project: { dir, entry, packages, files: new Map(Object.entries(files)) },
    sandbox: sandboxes[options.mode ?? 'auto'],
    requirement: options.requirement ?? '',
    blobs: {
      async put(content) {
        stored.set(hashBytes(content), Buffer.from(content));
        return hashBytes(content);
      },
      get: async (hash) => stored.get(hash) ?? Buffer.alloc(0),
    },
  });
  return { ...result, png: stored.get(result.screenshot ?? '') };
}
