import { parse, quote } from 'shell-quote';
import { openOnHost } from './on-host.js';
import type { Sandbox } from './sandbox.js';
import { readablePaths } from './system-files.js';

const under = (parent: string, names: string): string[] => names.split(' ').map((name) => `${parent}/${name}`);

/** Named one by one: /System holds the data volume too, and Homebrew's prefix holds databases and their settings. */
const systemFiles = [
  ...under('', 'bin sbin dev'),
  ...under('/usr', 'bin sbin lib libexec share'),
  ...under('/System', 'Library Cryptexes Volumes/Preboot/Cryptexes'),
  ...under('/Library', 'Apple Fonts Frameworks Developer/CommandLineTools'),
  ...under('/private', 'etc/hosts etc/localtime etc/ssl/openssl.cnf etc/apache2/mime.types'),
  ...under('/private/var', 'select db/timezone db/dyld'),
  ...['/opt/homebrew', '/usr/local'].flatMap((prefix) =>
    under(prefix, 'bin lib opt share Cellar Frameworks etc/openssl@3/openssl.cnf'),
  ),
];

/**
 * What the package's policy has no setting for. Chromium's processes find each other through Mach services that the
 * first registers, and PostgreSQL guards its folder with System V memory.
 */
const browserServices = ['org.chromium.', 'com.google.Chrome.', 'com.google.chrome.', 'com.microsoft.edgemac.'];
const furtherRules = [
  ...browserServices.map((name) => `(allow mach-register mach-lookup (global-name-prefix "${name}"))`),
  '(allow ipc-sysv-shm ipc-sysv-sem)',
];

export const seatbeltSandbox: Sandbox = {
  name: 'seatbelt',
  open: (setup) => openOnHost(setup, (scratch, plan) => seatbeltPrefix(scratch, plan.readable, plan.writable)),
};

/** The words that put a command under the box's Seatbelt policy. */
export async function seatbeltPrefix(scratch: string, readable: string[], writable: string[] = []): Promise<string[]> {
  // The package's front door keeps one policy for the whole process and starts proxies; each box needs its own.
  const { wrapCommandWithSandboxMacOS } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
  );
  const wrapped = wrapCommandWithSandboxMacOS({
    // The wrapper names a temporary folder of its own, which the policy does not allow.
    command: `export TMPDIR=${quote([`${scratch}/tmp`])}; exec "$@"`,
    binShell: 'sh',
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowUnixSockets: [scratch],
    readConfig: {
      denyOnly: ['/'],
      allowWithinDeny: [...systemFiles, ...readablePaths(readable), scratch, ...writable],
    },
    writeConfig: { allowOnly: [scratch, ...writable, ...under('/dev', 'null stdout stderr fd')], denyWithinAllow: [] },
  });
  const words = parse(wrapped, (name) => `$${name}`).map(String);
  const policy = words.indexOf('/usr/bin/sandbox-exec') + 2;
  return [...words.map((word, index) => (index === policy ? [word, ...furtherRules].join('\n') : word)), 'sh'];
}
