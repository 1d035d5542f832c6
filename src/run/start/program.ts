import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import { isSmall } from '../../proof/bench.js';
import { isTestFile } from '../../proof/challenge/mutants.js';
import { languageFor } from '../../toolchains/index.js';
import { appIn, packageOf, pageOf } from '../../toolchains/javascript/package-file.js';
import { hasBackEnd, scriptedPage } from '../../toolchains/web/borrowed.js';

/** What a user of somebody else's project starts, and how they use it. `usual` stands for a library or a large project. */
export async function programIn(files: Files, usual: Target): Promise<Target> {
  if (appIn(files) === '.') return { ...usual, entry: pageOf(files, '.'), kind: 'page' };
  if (!isSmall(files)) return usual;
  const page = !hasBackEnd(files) && scriptedPage(files);
  if (page) return { language: 'web', entry: page, kind: 'page' };
  const language = languageFor(usual.language);
  const entry = files.has(usual.entry) ? usual.entry : startedFile(files, language.isSource);
  return entry ? { ...usual, entry, kind: (await language.kindOf(files)) ?? usual.kind } : usual;
}

/** The file that the start script runs, or else the one script at the top that is made to be run. */
function startedFile(files: Files, isSource: (path: string) => boolean): string | undefined {
  const [, named = ''] = /^(?:node|tsx|ts-node) (\S+)$/.exec(packageOf(files).scripts.start ?? '') ?? [];
  if (files.has(posix.normalize(named))) return posix.normalize(named);
  const runs = /^if __name__ == .__main__.:|^\S+\.mainloop\(\)|\.listen\(/m;
  const scripts = [...files].filter(
    ([path, text]) => /^(?!setup\.py)[^/]+$/.test(path) && isSource(path) && !isTestFile(path) && runs.test(text),
  );
  return scripts.length === 1 ? scripts[0]?.[0] : undefined;
}
