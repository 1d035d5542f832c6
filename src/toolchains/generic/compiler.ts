import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import type { BoxSetup } from '../../sandbox/sandbox.js';

interface Locator {
  /** Prints the folder of the installation. What is on PATH may be only a version manager's shim. */
  ask: [program: string, ...args: string[]];
  env?: Record<string, string>;
}

const locators: Record<string, Locator> = {
  // A box has no network, so Go must not try to fetch another version of itself.
  go: { ask: ['go', 'env', 'GOROOT'], env: { GOTOOLCHAIN: 'local', GOFLAGS: '-buildvcs=false' } },
  rust: { ask: ['rustc', '--print', 'sysroot'], env: { CARGO_NET_OFFLINE: 'true' } },
};

/** What lets a test command use a compiler outside the system's folders: its installation, and nothing around it. */
export async function compilerSetup(language: string): Promise<Omit<BoxSetup, 'project'>> {
  const locator = locators[language];
  if (!locator) return {};
  const [program, ...args] = locator.ask;
  const { stdout, failed } = await execa(program, args, { cwd: '/', reject: false, timeout: 20_000 });
  const root = failed ? '' : stdout.trim();
  if (!isAbsolute(root) || !existsSync(join(root, 'bin'))) return {};
  return { readable: [root], path: [join(root, 'bin')], env: locator.env };
}
