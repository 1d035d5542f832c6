import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));

/** A tiny package with the real scripts. */
function tinyPackage(): string {
  const dir = mkdtempSync(join(tmpdir(), 'surefoot scripts-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const path of ['scripts', 'tsconfig.json', 'package.json']) {
    cpSync(join(root, path), join(dir, path), { recursive: true });
  }
  mkdirSync(join(dir, 'src'));
  return dir;
}

test('the build copies assets, drops what has no source, and is skipped when nothing changed', () => {
  const dir = tinyPackage();
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  const build = () => spawnSync(process.execPath, [join(dir, 'scripts/build.js')], { encoding: 'utf8' });
  for (const name of ['kept.ts', 'gone.ts', 'kept.test.ts', 'asset.py'])
    writeFileSync(join(dir, 'src', name), 'export {};');
  expect(build()).toMatchObject({ status: 0, stdout: '', stderr: 'Building...\n' });
  expect(build()).toMatchObject({ status: 0, stderr: '' });
  rmSync(join(dir, 'src/gone.ts'));
  build();
  const built = ['kept.js', 'kept.d.ts', 'asset.py', 'gone.js', 'kept.test.js'].filter((name) =>
    existsSync(join(dir, 'dist', name)),
  );
  expect(built).toEqual(['kept.js', 'kept.d.ts', 'asset.py']);
});

test.runIf(process.platform === 'linux').each([
  [false, null],
  [true, /^-n apt-get update.*\n-n env .*apt-get install .* bubblewrap\n$/],
])('without a terminal, sudo is used only by an unattended set-up (%s)', (unattended, expected) => {
  const dir = tinyPackage();
  const log = join(dir, 'log');
  for (const name of ['sudo', 'apt-get'])
    writeFileSync(join(dir, name), `#!/bin/sh\nprintf "%s\\n" "$*" >> "${log}"\n`, { mode: 0o755 });
  const script = `process.getuid = () => 1000;
    const { forRunning, installSystemPackages } = await import('./scripts/system.js');
    await installSystemPackages(forRunning, { unattended: ${unattended} });`;
  const result = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: dir,
    env: { PATH: dir },
    encoding: 'utf8',
  });
  expect(result).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('sudo apt-get install bubblewrap'),
  });
  if (expected) expect(readFileSync(log, 'utf8')).toMatch(expected);
  else expect(existsSync(log)).toBe(false);
});
