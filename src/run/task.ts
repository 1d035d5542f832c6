import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SurefootError } from '../core/error.js';
import type { Task } from '../core/task.js';
import { plainText } from '../core/text.js';
import type { Settings } from '../settings/settings.js';
import { readTarget } from '../toolchains/index.js';

const longestRequirement = 200_000;

export function createTask(requirement: string, { language, testCmd }: Settings): Task {
  if (typeof requirement !== 'string' || requirement.trim() === '') {
    throw new SurefootError('usage', 'The requirement is empty.', { hint: 'Say what the program should do.' });
  }
  if (requirement.length > longestRequirement) {
    const message = `The requirement has ${requirement.length} characters; the limit is ${longestRequirement}.`;
    throw new SurefootError('usage', message, { hint: 'Build the core first, from a shorter one.' });
  }
  const text = plainText(requirement);
  return { requirement: text, ...readTarget(text, language), testCommand: testCmd };
}

const filler =
  /^(an?|the|that|which|to|for|of|in|i|me|my|and|please|write|make|build|create|program|script|main|py|js)$/;

/** A new folder named after the requirement's first words. */
export function defaultOut(requirement: string, cwd: string): string {
  const words = (
    requirement
      .slice(0, 400)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).filter((word) => !filler.test(word));
  const name = [...words.slice(0, 4).join('-')].slice(0, 40).join('') || 'project';
  for (let count = 1; ; count++) {
    const dir = resolve(cwd, count === 1 ? name : `${name}-${count}`);
    if (!existsSync(dir)) return dir;
  }
}
