import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { openSandbox } from './open.js';
import type { Box, BoxSetup, Command } from './sandbox.js';

const project = await mkdtemp(join(tmpdir(), 'surefoot project é-'));
const outside = await mkdtemp(join(tmpdir(), 'surefoot-outside-'));
await writeFile(join(project, 'a.txt'), 'original');
await writeFile(join(project, 'run.sh'), '#!/bin/sh\necho ran', { mode: 0o755 });
await writeFile(join(outside, 'private.txt'), 'private', { mode: 0o600 });
await symlink(join(outside, 'private.txt'), join(project, 'link'));
afterAll(() => Promise.all([project, outside].map((dir) => rm(dir, { recursive: true }))));

const sandboxes = { auto: await openSandbox('auto'), none: await openSandbox('none') };
const sh = (line: string): Command => ({ argv: ['sh', '-c', line] });

async function open(mode: 'auto' | 'none', setup: Partial<BoxSetup> = {}): Promise<Box> {
  const box = await sandboxes[mode].open({ project, ...setup });
  onTestFinished(box.close);
  return box;
}

describe.each(['auto', 'none'] as const)('a box (%s)', (mode) => {
  it('works in a copy that its commands share', async () => {
    const box = await open(mode);
    await box.write('deep/b.bin', Uint8Array.of(0, 255));
    const exit = await box.run(sh('./run.sh; pwd; printf changed > a.txt; cp deep/b.bin c.bin; exit 3'));
    expect(exit).toEqual({ code: 3, stdout: `ran\n${box.workDir}\n`, stderr: '', limit: null });
    expect([...((await box.read('c.bin')) ?? [])]).toEqual([0, 255]);
    expect(await box.read('deep')).toBeNull();
    expect(await readFile(join(project, 'a.txt'), 'utf8')).toBe('original');
    await expect(box.write('../x', '')).rejects.toThrow('outside the working folder');
    await box.close();
    expect(existsSync(box.workDir)).toBe(false);
  });

  it('inherits no environment', async () => {
    vi.stubEnv('HOST_ONLY', 'leak');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { stdout } = await (await open(mode, { env: { A: '1' } })).run({ argv: ['env'], env: { B: '2' } });
    expect(stdout).not.toContain('leak');
    expect(stdout.split('\n')).toEqual(expect.arrayContaining(['A=1', 'B=2']));
  });

  it('carries UTF-8 whole, through streams that can be opened by name', async () => {
    const box = await open(mode);
    const stdin = '日本語🙂'.repeat(20_000);
    expect((await box.run({ ...sh('cat /dev/stdin > /dev/stdout'), stdin })).stdout).toBe(stdin);
    expect((await box.run({ argv: ['wc', '-m'], stdin: '日本' })).stdout.trim()).toBe('2');
  });

  it('gives `run` an empty input and leaves that of `start` open', async () => {
    const box = await open(mode);
    const waiting = await box.start(sh('echo up; cat'));
    expect((await box.run({ argv: ['cat'] })).code).toBe(0);
    await expect.poll(() => waiting.output().stdout, { timeout: 20_000 }).toBe('up\n');
    expect(await waiting.stop()).toMatchObject({ code: null, limit: null });
    expect((await box.run({ argv: ['no-such-program'] })).code).toBe(127);
  });

  it('stops on cancellation, with no result', async () => {
    const control = new AbortController();
    const running = (await open(mode, { signal: control.signal })).run(sh('sleep 30'));
    control.abort(new Error('cancelled'));
    await expect(running).rejects.toThrow('cancelled');
  });

  it('follows no link out of the box when it reads or writes', async () => {
    const box = await open(mode, { readable: [outside] });
    await box.run({ argv: ['ln', '-s', outside, 'door'] });
    expect(await box.read('link')).toBeNull();
    await expect(box.write('link', 'x')).rejects.toThrow('Could not write');
    await expect(box.write('door/new/file', 'x')).rejects.toThrow('leaves the box');
  });

  it('refuses a project that is not there', async () => {
    await expect(open(mode, { project: join(outside, 'gone') })).rejects.toThrow('does not exist');
  });
});

describe.runIf(process.platform === 'linux')('bubblewrap', () => {
  it('hides host files, also behind a link in the project', async () => {
    const box = await open('auto');
    const exit = await box.run(
      sh(
        `for p in /etc/shadow /etc/ssh link '${outside}' '${import.meta.dirname}'; do test -e "$p" && echo "$p"; done`,
      ),
    );
    expect(exit.stdout).toBe('');
    expect(await box.read('link')).toBeNull();
  });

  it('refuses to show the whole home folder', async () => {
    await expect(open('auto', { readable: [homedir()] })).rejects.toThrow('home folder');
  });

  it('shows `readable` but lets nothing outside the scratch space be written', async () => {
    const box = await open('auto', { readable: [outside] });
    expect((await box.run(sh('cat link'))).stdout).toBe('private');
    const exit = await box.run(sh(`for p in link /x /dev/x /etc/x '${outside}/x'; do touch "$p" && echo "$p"; done`));
    expect(exit.stdout).toBe('');
  });

  it.runIf(process.platform === 'linux')('lists its processes without host paths or long scripts', async () => {
    const { stdout } = await (await open('auto', { readable: [outside] })).run(sh('cat /proc/[0-9]*/cmdline'));
    expect(stdout).toContain('surefoot-box');
    expect(stdout).not.toContain(outside);
    expect(stdout.length).toBeLessThan(1500);
  });

  it('carries a connection to its loopback', async () => {
    const box = await open('auto');
    const body = 'é'.repeat(200_000);
    const echoed = () => text(box.connect({ host: '127.0.0.1', port: 8000 }).end(body));
    await expect(echoed()).rejects.toThrow('ECONNREFUSED');
    await box.start({ argv: [process.execPath, '-e', 'net.createServer((s) => s.pipe(s)).listen(8000)'] });
    await expect.poll(echoed, { timeout: 20_000 }).toBe(body);
    await box.close();
    await expect(echoed()).rejects.toThrow('ended');
  });

  it("has a loopback of its own, which is not the host's", async () => {
    const host = createServer((socket) => socket.end('host'));
    await new Promise<void>((resolve) => host.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void host.close());
    const { port } = host.address() as AddressInfo;
    const box = await open('auto');
    const node = (code: string): Command => ({ argv: [process.execPath, '-e', code] });
    const client = node(`net.connect(${port}, 'localhost').pipe(process.stdout)`);
    expect((await box.run(client)).stderr).toContain('ECONNREFUSED');
    await box.start(node(`net.createServer((socket) => socket.end('box')).listen(${port})`));
    await expect.poll(async () => (await box.run(client)).stdout, { timeout: 20_000 }).toBe('box');
    expect((await box.run(sh('cat /proc/net/route'))).stdout).not.toMatch(/^(?!Iface|lo)\w/m);
  });
});
