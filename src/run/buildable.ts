import type { Chain } from '../chain/schema.js';
import { SurefootError } from '../core/error.js';
import type { Task } from '../core/task.js';
import { pageFrameworksIn } from '../toolchains/requested.js';

const repositorySteps = ['locate', 'explore', 'critique'];

/** Throws, before anything is spent, if a new project cannot come of this task and chain. */
export function refuseUnbuildable({ requirement, target }: Task, chain: Chain, from: string | undefined): void {
  const onExistingCode = (hint: string): SurefootError =>
    new SurefootError('usage', `The chain ${chain.name} works on existing code.`, { hint });
  if (chain.incremental && !from) throw onExistingCode('Name its folder with --path.');
  const certain = chain.phases
    .flatMap(({ steps }) => steps)
    .filter(({ when, unless }) => !when?.length && !unless?.length);
  if (certain.some(({ kind }) => repositorySteps.includes(kind)))
    throw onExistingCode('Run it with surefoot change, incident or review.');

  const [framework] = target.language === 'web' ? pageFrameworksIn(requirement) : [];
  if (framework) {
    throw new SurefootError('usage', `A new page cannot use ${framework}: pages get no build step and no network.`, {
      hint: `Ask for a plain web page. Or set up a ${framework} project with its own tools, and use "surefoot change" in it.`,
    });
  }
}
