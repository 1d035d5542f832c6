import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { diagnoseSandbox, installAdvice, openSandbox, restrictionAdvice } from './open.js';

afterEach(() => vi.unstubAllEnvs());

describe.runIf(process.platform === 'linux')('finding a sandbox', () => {
  it('finds bubblewrap', async () => {
    expect(await diagnoseSandbox()).toEqual({ ok: true, detail: expect.stringMatching(/^bubblewrap \d/) });
  });

  it('tries it once in a process', async () => {
    expect(await openSandbox('auto')).toBe(await openSandbox('auto'));
  });

  it('refuses without one, and names the way out', async () => {
    vi.stubEnv('PATH', '/nonexistent');
    await expect(openSandbox('auto')).rejects.toMatchObject({
      kind: 'setup',
      message: expect.stringContaining('bubblewrap is not installed'),
      hint: expect.stringMatching(/bubblewrap[\s\S]*--sandbox none/),
    });
    expect((await openSandbox('none')).name).toBe('none');
  });

  it('quotes a bubblewrap that the kernel refuses', async () => {
    const dir = await mkdtemp(join(tmpdir(), 'surefoot-bwrap-'));
    onTestFinished(() => rm(dir, { recursive: true }));
    const refusal = 'bwrap: setting up uid map: Permission denied';
    const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo bubblewrap 0.9.0\necho '${refusal}' >&2; exit 1`;
    await writeFile(join(dir, 'bwrap'), script, { mode: 0o755 });
    vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
    expect(await diagnoseSandbox()).toMatchObject({ ok: false, detail: expect.stringContaining(refusal) });
  });
});

it.each([
  ['/proc/sys/kernel/apparmor_restrict_unprivileged_userns', '1\n', 'apparmor_parser'],
  ['/proc/sys/kernel/apparmor_restrict_unprivileged_userns', '0\n', 'needs user namespaces'],
  ['/proc/sys/user/max_user_namespaces', '0\n', 'sysctl user.max_user_namespaces'],
  ['/.dockerenv', '', 'seccomp=unconfined'],
  ['/proc/sys/kernel/osrelease', '4.4.0-19041-Microsoft', 'wsl --set-version'],
])('explains %s holding %j', (file, content, advice) => {
  expect(restrictionAdvice((path) => (path === file ? content : null))).toContain(advice);
});

it.each([
  ['ID=linuxmint\nID_LIKE="ubuntu debian"', 'apt-get'],
  ['ID=fedora', 'dnf'],
  ['ID=other', 'Install the packages'],
])('gives the install command for %j', (release, command) => {
  expect(installAdvice(() => release)).toContain(command);
});
