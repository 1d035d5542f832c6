import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openBench } from '../../../../test/support/languages.js';
import { openSandbox } from '../../../sandbox/open.js';
import { languageFor } from '../../../toolchains/index.js';
import { librarySource } from './library.js';

const cacheDir = mkdtempSync(join(tmpdir(), 'surefoot library-'));
const source = librarySource(await openSandbox('auto'), cacheDir);
const node = await openBench('javascript');
afterAll(async () => {
  await source.close?.();
  rmSync(cacheDir, { recursive: true });
});

async function read(language: string, text: string, symbols: string[]): Promise<Record<string, string>> {
  const passages = await source.search(
    { language, text, symbols },
    { packages: [], signal: new AbortController().signal },
  );
  return Object.fromEntries(passages.map((passage) => [passage.title, passage.text]));
}

test("Python's real members, the nearest to a made-up one, and a module's best for the words", async () => {
  const symbols = [
    'calendar.monthrange',
    'calendar.is_leap',
    'zlib',
    'xml.dom.minidom.parseString',
    'no_such.thing',
    'this',
  ];
  const found = await read('python', 'checksum crc', symbols);
  expect(Object.keys(found)).toEqual([
    'calendar.is_leap',
    'calendar.monthrange',
    'zlib',
    'xml.dom.minidom.parseString',
  ]);
  expect(found['calendar.monthrange']).toMatch(/^calendar\.monthrange\(year, month\)\n.*number of days/);
  expect(found['calendar.is_leap']).toMatch(/does not exist.*\ncalendar\.isleap\(year\)/);
  expect(found.zlib).toContain('zlib.crc32(data, value=0)');
  expect(found.zlib).not.toContain('zlib.Z_');
});

test("Node's members come with their declared types", async () => {
  const found = await read('javascript', 'hash', [
    'path.extname',
    'fs/promises.readFiles',
    'crypto',
    'process.env.HOME_TOWN',
  ]);
  expect(found['path.extname']).toMatch(/^path\.extname\(path: string\): string\nReturn the extension/);
  expect(found['fs/promises.readFiles']).toMatch(/does not exist.*\nfs\/promises\.readFile\(path/);
  expect(found.crypto).toContain('crypto.createHash(algorithm: string');
  expect(found['process.env.HOME_TOWN']).toBeUndefined();
});

test('an installed package is read with its own declarations, even if it prints as it loads', async () => {
  const project = await node.project({});
  const dir = join(project.dir, 'node_modules/shout.io');
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'package.json'), '{"types": "types.d.ts"}');
  writeFileSync(join(dir, 'index.js'), 'console.log("hello"); exports.shout = (a) => a;');
  writeFileSync(join(dir, 'types.d.ts'), '/** Makes it loud. */\nexport declare function shout(text: string): string;');
  const shout = { signature: '(text: string): string', doc: 'Makes it loud.' };
  expect(
    await languageFor('javascript').api?.read(await node.box(project), ['shout.io.shout', 'shout.io.yell']),
  ).toMatchObject([
    { found: shout, missing: null },
    { missing: 'yell', members: [{ name: 'shout', ...shout }] },
  ]);
});
