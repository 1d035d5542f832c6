import type { Files } from '../../core/snapshot.js';
import type { Exit } from '../../sandbox/sandbox.js';
import { ownFrames } from '../frames.js';
import type { Toolchain } from '../language.js';

/** Reads the last traceback. Tk and web frameworks print one and carry on, so the exit code is not asked. */
export function crash({ stderr }: Exit, files: Files): ReturnType<Toolchain['crash']> {
  let frames: { path: string; line: number }[] = [];
  let found: ReturnType<Toolchain['crash']> = null;
  for (const raw of stderr.split(/\r?\n/)) {
    // An exception group's traceback has a margin.
    const line = raw.replace(/^ {2,8}\| /, '');
    const frame = /^ {2}File "([^"]+)", line (\d+)/.exec(line);
    if (frame) frames.push({ path: frame[1] ?? '', line: Number(frame[2]) });
    const name = frames.length > 0 ? /^([A-Za-z_][\w.<>]*)(?::|$)/.exec(line)?.[1] : undefined;
    if (name) {
      found = { errorType: name.split('.').at(-1) ?? name, locations: ownFrames(frames.reverse(), files) };
      frames = [];
    }
  }
  return found;
}
