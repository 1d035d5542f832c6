import type { CheckResult } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';

const imageName = /["']([\w./-]{1,200}\.(?:png|gif|jpe?g|bmp|ico))["']/gi;
const comment = /^\s*(?:#|\/\/)/;
const makesImage = /save|write|export|screenshot|initialfile|default/i;

/** Whether each image that the code names is in the project. No result where it names none. */
export function imageChecks(sources: Files, paths: string[], requirement: string): CheckResult[] {
  const mentions = [...sources].flatMap(([path, text]) =>
    text
      .split('\n')
      .flatMap((code, index) =>
        comment.test(code)
          ? []
          : [...code.matchAll(imageName)].map(([, name = '']) => ({ name, path, line: index + 1, code })),
      ),
  );
  // What the program makes itself, or the user brings, need not be there.
  const made = new Set(mentions.filter(({ code }) => makesImage.test(code)).map(({ name }) => name));
  const needed = mentions.filter(({ name }) => !made.has(name) && !requirement.includes(name));
  if (needed.length === 0) return [];
  // The code may join the name to a folder.
  const missing = needed.filter(
    ({ name }) => !paths.some((path) => `/${path}`.endsWith(`/${name.replace(/^\.*\//, '')}`)),
  );
  const heading = {
    id: 'static:images',
    kind: 'images',
    source: 'static',
    title: 'Every image exists',
    compares: false,
  } as const;
  if (missing.length === 0) return [{ ...heading, status: 'pass', detail: '' }];
  const detail = missing
    .map(({ path, line, name }) => `${path}:${line}: there is no image ${name}`)
    .slice(0, 6)
    .join('\n');
  const locations = missing.map(({ path, line }) => ({ path, line }));
  return [{ ...heading, status: 'fail', detail, errorType: 'FileNotFoundError', locations }];
}
