import { expect, it } from 'vitest';
import { seatbeltPrefix } from './seatbelt.js';

const scratch = "/private/var/folders/it's here/box";
const words = await seatbeltPrefix(scratch, ['/Users/me/.pyenv']);
const policy = words[words.indexOf('/usr/bin/sandbox-exec') + 2] ?? '';
const rules = policy.replace(/^;.*$/gm, '').split(/\n(?=\()/);
const rulesOf = (start: string): string => rules.filter((rule) => rule.startsWith(start)).join('\n');
const pathsOf = (start: string): string[] =>
  [...rulesOf(start).matchAll(/\(subpath "(.*?)"\)/g)].map((match) => match[1] ?? '');

it('denies every read but the system, `readable` and the box', () => {
  expect(policy).toContain('(deny default');
  expect(pathsOf('(deny file-read*')).toContain('/');
  const allowed = pathsOf('(allow file-read*');
  expect(allowed).toEqual(expect.arrayContaining(['/usr/lib', '/Users/me/.pyenv', scratch]));
  for (const hidden of [
    '/Users/me/.ssh',
    '/System/Volumes/Data/Users',
    '/private/etc/ssh',
    '/private/tmp/x',
    '/opt/homebrew/var',
  ]) {
    expect(allowed.filter((path) => hidden.startsWith(`${path}/`))).toEqual([]);
  }
});

it('allows writes only in the box', () => {
  expect(pathsOf('(allow file-write*').filter((path) => !path.startsWith('/dev/'))).toEqual([scratch]);
});

it('allows connections only to the loopback', () => {
  expect(rulesOf('(allow network-outbound (remote ip').trim()).toBe(
    '(allow network-outbound (remote ip "localhost:*"))',
  );
  expect(pathsOf('(allow network-outbound')).toEqual([scratch]);
  expect(policy).not.toContain('(allow network*)');
});

it('hands the command on as separate words', () => {
  expect(words.slice(-2)).toEqual([expect.stringMatching(/; exec "\$@"$/), 'sh']);
});

it('lets Chromium register its own Mach services, and no others', () => {
  const prefixes = [...rulesOf('(allow mach-register').matchAll(/global-name-prefix "(.*?)"/g)].map(
    (match) => match[1],
  );
  const allowed = (name: string) => prefixes.some((prefix) => name.startsWith(prefix ?? '?'));
  expect(allowed('org.chromium.Chromium.MachPortRendezvousServer.598')).toBe(true);
  expect(allowed('com.google.chrome.for.testing.MachPortRendezvousServer.596')).toBe(true);
  expect(allowed('com.apple.pasteboard.1')).toBe(false);
});
