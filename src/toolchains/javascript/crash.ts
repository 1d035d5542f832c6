import type { Files } from '../../core/snapshot.js';
import type { Toolchain } from '../language.js';
import { ownFrames } from '../problems.js';

export const errorLine = /^(?:\w*(?:Error|Exception))\b(?: \[\w+\])?(?::.*|$)/m;

/** An error with a stack under it, or anything after which Node signed off. A message that the program prints is neither. */
export function crash(stderr: string, files: Files): ReturnType<Toolchain['crash']> {
  const heading = errorLine.exec(stderr);
  const hasStack = heading !== null && /^ {2,8}at \S/m.test(stderr.slice(heading.index));
  if (!hasStack && !/^Node\.js v\d+\.\d+\.\d+$/m.test(stderr)) return null;
  const frames = stderr.split('\n').flatMap((text) => {
    const [, path, line] =
      /(?:^|[ (])(?:file:\/\/)?([^\s():]+):(\d+)(?::\d+)?(?:\)?(?: \{)?$|: ERROR)/.exec(text.slice(0, 500)) ?? [];
    return path ? [{ path, line: Number(line) }] : [];
  });
  return { errorType: /^\w+/.exec(heading?.[0] ?? '')?.[0] ?? 'Error', locations: ownFrames(frames, files) };
}
