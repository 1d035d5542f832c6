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
