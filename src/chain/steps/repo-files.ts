import { SurefootError } from '../../core/error.js';
import type { Base } from '../../core/snapshot.js';
import type { Context } from '../context.js';

/** The project that the run works on, for the steps that make no sense without one. */
export function baseOf({ effects, key }: Context): Base {
  if (effects.workspace.base) return effects.workspace.base;
  throw new SurefootError('usage', `The step ${key} works on an existing project.`, {
    hint: 'Run this chain with surefoot change or surefoot review.',
  });
}
