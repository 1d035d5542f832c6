import { readdir, readFile, readlink } from 'node:fs/promises';
import { join, posix, relative } from 'node:path';
import { hashBytes, hashValue } from '../../core/hash.js';
import type { Files } from '../../core/snapshot.js';
import type { Box, Command, Exit } from '../../sandbox/sandbox.js';
import { type Project, watchFolder } from '../language.js';
import { shell } from '../tool-box.js';
import { borrowedFiles, borrowedFolder } from '../web/borrowed.js';
import { buildsIn } from '../web/browser.js';
import { appIn, ownPackages, packageOf } from './package-file.js';

/** What a build printed, and archives of what it made and of its bundler's cache. */
interface Build {
  exit: Exit;
  made: Uint8Array;
  cache: Uint8Array;
}

/** The candidate, the best one so far and the base. */
const mostKept = 3;
const folder = `${watchFolder}-build`;

const pack = `find . \\( -path ./node_modules -o -path "./$1/node_modules" -o -path '*/.next/cache' -o -name '${watchFolder}*' \\) -prune \\
    -o -cnewer ${folder}/began -print0 | tar --null --no-recursion -T - -cf ${folder}/made.tar &&
  find . -path '*/node_modules' -prune -o -path '*/.next/cache/*' -print0 | tar --null --no-recursion -T - -cf ${folder}/cache.tar`;

/** Answers the first `npm run build`, which is that of Playwright's settings. A test's own call is a real one. */
const npmAfterBuild = (code: number): string => `#!/bin/sh
[ "$*" = 'run build' ] && mkdir "$0.asked" 2> /dev/null || exec "$SUREFOOT_NPM" "$@"
cat "$0.said" >&2
exit ${code}
`;

/** Any other step, such as a migration or the build of a sister package, may leave more than files in the project. */
function onlyBundles(files: Files, app: string): boolean {
  const { build = '', prebuild, postbuild } = packageOf(files, app).scripts;
  return (
    !prebuild &&
    !postbuild &&
    build.split(' && ').every((step) => /^(?:(?:vue-)?tsc|(?:vite|next) build)(?: -[\w-]+)*$/.test(step)) &&
    ownPackages(files).every(({ dir }) => dir === app || dir === borrowedFolder)
  );
}

/** A build that checks the types of the browser tests depends on them too. */
function bearsOnBuild(files: Files, app: string): (path: string) => boolean {
  const apart = /"exclude":\s*\[[^\]]*"tests"|"(?:include|files)":\s*\[(?:\s*"(?:src\b|vite\.)[^"]*",?)*\s*\]/;
  const checksTests = [...files].some(([path, text]) => /(?:^|\/)tsconfig[\w.]*json$/.test(path) && !apart.test(text));
  return (path) =>
    !path.startsWith(watchFolder) && (checksTests || !/^tests\/[^/]+\.spec\.\w+$/.test(posix.relative(app, path)));
}

/** From the checked-out folder, since `files` holds no images. */
async function nameOf({ dir, packages, live }: Project, counts: (path: string) => boolean): Promise<string> {
  const hashes: Record<string, string> = {};
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    const full = join(entry.parentPath, entry.name);
    if (entry.isDirectory() || !counts(relative(dir, full))) continue;
    hashes[relative(dir, full)] = entry.isFile() ? hashBytes(await readFile(full)) : await readlink(full);
  }
  return hashValue([hashes, packages, live]);
}

/** Whether a command is just the app's build, or browser tests that begin with it. */
function needOf({ argv, cwd = '.' }: Command, files: Files, app: string): 'build' | 'tests' | undefined {
  const line = argv.join(' ').replace('bash -c exec 2>&1\n', '');
  if (/^npm run (?:--silent )?build$/.test(line)) return cwd === app ? 'build' : undefined;
  const path = posix.join(cwd, 'playwright.config.mjs');
  const builtIn = buildsIn(files.get(path) ?? borrowedFiles(files).get(path) ?? '');
  const isPlaywright = /^playwright test\b.*$/.test(
    line === 'npm test' ? (packageOf(files, cwd).scripts.test ?? '') : line,
  );
  return isPlaywright && builtIn && posix.join(cwd, builtIn) === app ? 'tests' : undefined;
}

/**
 * Lets the boxes of one snapshot share one production build. It is made as a box's first command, so nothing but the
 * snapshot has touched it, and it serves no other snapshot. A mutant is built anew, from that build's cache.
 */
export function keptBuilds(): (box: Box, project: Project) => Box {
  const kept = new Map<string, Build>();

  return (box, project) => {
    const { files } = project;
    const app = appIn(files);
    if (app === undefined || !onlyBundles(files, app)) return box;
    const counts = bearsOnBuild(files, app);
    let [isFresh, isEdited] = [true, false];

    async function unpack(archive: Uint8Array): Promise<boolean> {
      await box.write(`${folder}/kept.tar`, archive);
      return (await shell(box, `tar -xf ${folder}/kept.tar`)).ok;
    }

    async function build(timeMs: number | undefined): Promise<Exit> {
      const name = await nameOf(project, counts);
      const known = kept.get(name);
      if (known && (await unpack(isEdited ? known.cache : known.made)) && !isEdited) return known.exit;
      await box.write(`${folder}/began`, '');
      const exit = await box.run({ argv: ['sh', '-c', 'exec npm run --silent build 2>&1'], cwd: app, timeMs });
      if (isEdited || exit.limit || exit.code === null || !(await shell(box, pack, [app ?? '.'])).ok) return exit;
      // One that is too large to be read is not kept.
      const read = (file: string): Promise<Uint8Array | null> => box.read(`${folder}/${file}`).catch(() => null);
      const [made, cache] = [await read('made.tar'), await read('cache.tar')];
      if (made) kept.set(name, { exit, made, cache: cache ?? new Uint8Array() });
      for (const old of [...kept.keys()].slice(0, -mostKept)) kept.delete(old);
      return exit;
    }

    return {
      ...box,
      write(path, ...rest) {
        isEdited ||= counts(path);
        return box.write(path, ...rest);
      },
      remove(path) {
        isEdited ||= counts(path);
        return box.remove(path);
      },
      start(command) {
        isFresh = false;
        return box.start(command);
      },
      async run(command) {
        const need = isFresh && needOf(command, files, app);
        isFresh = false;
        if (!need) return box.run(command);
        const began = performance.now();
        const exit = await build(command.timeMs);
        await box.remove(folder);
        if (need === 'build' || exit.limit) return exit;
        await box.write(`${folder}/npm`, npmAfterBuild(exit.code ?? 1), { executable: true });
        await box.write(`${folder}/npm.said`, exit.code === 0 ? '' : exit.stdout);
        const script = 'export SUREFOOT_NPM="$(command -v npm)" PATH="$0:$PATH"; exec "$@"';
        return box.run({
          ...command,
          argv: ['sh', '-c', script, `${box.workDir}/${folder}`, ...command.argv],
          timeMs: command.timeMs && Math.max(1, Math.ceil(command.timeMs - (performance.now() - began))),
        });
      },
    };
  };
}
