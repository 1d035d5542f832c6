import { randomUUID } from 'node:crypto';
import type { Box, Command, Exit, Running } from '../../sandbox/sandbox.js';
import { scriptCommand } from '../../sandbox/script.js';
import { demandsPortVariable, readsArguments } from '../../toolchains/cases.js';
import type { Project, Toolchain } from '../../toolchains/language.js';
import { codeHas, isDefinite } from './probe.js';

export type Started = (Address & { running: Running }) | { failure: Exit };

interface Options {
  /** Offered to a server that must be told its port. One that has its own keeps it. */
  port?: number;
  /** How long it may take to listen. */
  waitMs?: number;
  lifetimeMs?: number;
}

/** Starts the project's server and waits until it listens. If it never does, `failure.limit` is `time`. */
export async function startServer(
  box: Box,
  toolchain: Toolchain,
  project: Project,
  options: Options = {},
): Promise<Started> {
  const { port = 8000, waitMs = 20_000, lifetimeMs: timeMs = 10 * 60_000 } = options;
  const argv = toolchain.start(project);
  if (!argv) return { failure: { code: 127, stdout: '', stderr: 'There is no command that starts it.', limit: null } };
  const env: Command['env'] = {
    PYTHONUNBUFFERED: '1',
    ...(codeHas(project, demandsPortVariable) && { PORT: `${port}` }),
  };
  const bare = await listen(box, { argv, env, timeMs }, waitMs);
  if (!('failure' in bare) || bare.failure.limit || !codeHas(project, readsArguments)) return bare;
  const crash = toolchain.crash(bare.failure, project);
  if (crash && isDefinite(crash.errorType, bare.failure.stderr)) return bare;
  const flag = codeHas(project, /--port\b/) ? ['--port'] : [];
  return listen(box, { argv: [...argv, ...flag, `${port}`], env, timeMs }, waitMs);
}

async function listen(box: Box, { argv, env, timeMs }: Command, waitMs: number): Promise<Started> {
  // Beside the working folder, where the server does not meet it.
  const groupFile = `${box.workDir}.${randomUUID()}`;
  const noteGroup = ['sh', '-c', 'echo $$ > "$0"; exec "$@"', groupFile];
  const running = await box.start({ argv: [...noteGroup, ...argv], env, timeMs });
  const search = await box.start({ argv: scriptCommand(awaitListener, groupFile), timeMs: waitMs });
  const ended = await Promise.race([running.exited, search.exited.then(() => null)]);
  const found = await search.stop();
  if (ended) return { failure: ended };
  if (found.code === 0) return { ...(JSON.parse(found.stdout) as Address), running };
  const exit = await running.stop();
  return { failure: { ...exit, limit: exit.limit ?? found.limit } };
}

export interface Address {
  host: string;
  port: number;
}

/**
 * Runs in the box. Prints the addresses on which a process group listens, once it does. Only the group's own
 * sockets count, so that without a private loopback no other server on the machine is ever taken for it.
 */
export async function awaitListener(load: NodeJS.Require, groupFile: string): Promise<void> {
  const fs: typeof import('node:fs') = load('node:fs');
  const { spawnSync }: typeof import('node:child_process') = load('node:child_process');

  function orElse<T>(fallback: T, read: () => T): T {
    try {
      return read();
    } catch {
      return fallback;
    }
  }
  const text = (path: string): string => orElse('', () => fs.readFileSync(path, 'latin1'));

  function fromProc(group: string): Address[] {
    const members = fs.readdirSync('/proc').filter((pid) => {
      const stat = /^\d+$/.test(pid) ? text(`/proc/${pid}/stat`) : '';
      return stat.slice(stat.lastIndexOf(')')).split(' ')[3] === group;
    });
    const open = members.flatMap((pid) =>
      orElse([], () => fs.readdirSync(`/proc/${pid}/fd`)).map((fd) =>
        orElse('', () => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)),
      ),
    );
    return `${text('/proc/net/tcp')}${text('/proc/net/tcp6')}`.split('\n').flatMap((line) => {
      const fields = line.trim().split(/\s+/);
      if (fields[3] !== '0A' || !open.includes(`socket:[${fields[9]}]`)) return [];
      const [address = '', port = ''] = (fields[1] ?? '').split(':');
      return [{ host: /^0{24}01000000$/.test(address) ? '::1' : '127.0.0.1', port: Number.parseInt(port, 16) }];
    });
  }

  function fromLsof(group: string): Address[] {
    const { stdout } = spawnSync('lsof', ['-nP', '-a', '-g', group, '-iTCP', '-sTCP:LISTEN', '-Fn']);
    return [...String(stdout).matchAll(/^n(.*):(\d+)$/gm)].map(([, host, port]) => ({
      host: host === '[::1]' ? '::1' : '127.0.0.1',
      port: Number(port),
    }));
  }

  for (;;) {
    const group = text(groupFile).trim();
    const found = group ? (process.platform === 'linux' ? fromProc : fromLsof)(group) : [];
    if (found.length > 0) return console.log(JSON.stringify(found.sort((a, b) => a.port - b.port)[0]));
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
}
