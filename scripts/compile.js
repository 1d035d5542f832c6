import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, root, run, say } from './shell.js';

const [src, web, dist] = ['src', 'web', 'dist'].map((name) => join(root, name));
const stamp = join(dist, '.stamp');

function filesIn(dir) {
  return readdirSync(dir, { recursive: true }).filter((path) => statSync(join(dir, path)).isFile());
}

function outputsOf(source) {
  return source.endsWith('.ts') ? ['.js', '.d.ts'].map((ending) => source.replace(/\.ts$/, ending)) : [source];
}

/** Brings dist/ up to date with src/: compiled TypeScript, and every other file as it is. web/ is bundled into dist/web. */
export function compile() {
  const sources = filesIn(src).filter((path) => !/\.test\.ts$|__snapshots__|__pycache__/.test(path));
  const hash = createHash('sha256').update(readFileSync(join(root, 'tsconfig.json')));
  for (const path of sources.sort()) hash.update(`\0${path}\0`).update(readFileSync(join(src, path)));
  const pages = existsSync(web) ? filesIn(web) : [];
  for (const path of pages.sort()) hash.update(`\0${path}\0`).update(readFileSync(join(web, path)));
  const digest = hash.digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;

  say('Building...');
  // Types are checked by `npm run check`; a user should not wait for that.
  if (!run([join(root, 'node_modules/.bin/tsc'), '--noCheck'])) fail('The build failed; the errors are above.');
  for (const path of sources) if (!path.endsWith('.ts')) cpSync(join(src, path), join(dist, path));
  const wanted = new Set(sources.flatMap(outputsOf));
  for (const path of filesIn(dist)) if (!wanted.has(path)) rmSync(join(dist, path), { force: true });
  const bundle = [join(root, 'node_modules/.bin/vite'), 'build', '--config', join(web, 'vite.config.ts')];
  if (pages.length > 0 && !run(bundle)) fail("The studio's page did not build; the errors are above.");
  writeFileSync(stamp, digest);
}
