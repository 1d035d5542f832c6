import { SurefootError } from '../../core/error.js';
import { oneOf, strict } from '../../core/schema.js';
import { requireServer } from '../../sandbox/services.js';
import { languageFor } from '../../toolchains/index.js';
import { type Context, done, type Step, type StepResult } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { revise } from '../revision.js';
import type { State } from '../state.js';

const consentHint = 'Pass --install to agree to that.';

/** Sets a new project up with its ecosystem's generator, and settles the consent for its packages before any code is written. */
async function scaffold(_step: Step, state: State, context: Context): Promise<StepResult> {
  const { task, effects, key, signal } = context;
  for (const service of state.target.services ?? []) requireServer(service);
  if (task.repo || Object.keys(state.working.snapshot).length > 0) return done(state, 'there is a project already');
  const language = languageFor(state.target.language);
  const plan = language.scaffolds?.(state.target, task.requirement);
  // A weak model loses its way among files that it did not write.
  if (!plan || (!plan.needed && effects.profile('programmer').strength === 'weak')) {
    const names = language.requested(task.requirement);
    const request = { target: state.target, language: language.name, names };
    const { packages } = names.length > 0 ? await effects.install(`${key}/install`, request, signal) : { packages: [] };
    const declined = packages.filter(({ status }) => status === 'declined').map(({ name }) => name);
    const message = `The program needs ${declined.join(', ')}, and cannot be run unless that is installed. ${consentHint}`;
    if (declined.length > 0) await effects.emit({ type: 'notice', key, message });
    return done(state, 'nothing to set up');
  }

  const wanted = {
    ...state.target,
    language: plan.language ?? language.name,
    ...(plan.framework && { framework: plan.framework }),
  };
  const request = { target: wanted, language: language.name, names: plan.packages, scaffold: true };
  const { packages, files: snapshot, target } = await effects.install(`${key}/install`, request, signal);
  const missing = packages.find(({ status }) => status !== 'installed');
  if (missing && plan.optional) return done(state, `nothing is set up without ${missing.name}`);
  if (!target || missing) {
    const cause = missing?.detail ? `${missing.name} did not install: ${missing.detail}` : 'No code was written.';
    throw new SurefootError(
      'setup',
      `This project needs ${plan.packages.join(', ')} from the package registry. ${cause}`,
      {
        hint: missing?.detail ? 'Check that the registry can be reached, and build it again.' : consentHint,
      },
    );
  }
  const change = { key, snapshot, origins: [], subject: 'Set up the project', author: 'Surefoot' };
  const working = await revise(state.working, change, context);
  const spec = state.spec && { ...state.spec, stack: target };
  return done(
    { ...state, target, working, generated: snapshot, ...(spec && { spec }) },
    `${Object.keys(snapshot).length} files`,
  );
}

export const scaffoldKind: StepKind = {
  schema: strict({ ...stepFields, kind: oneOf('kind', ['scaffold']) }).describe("runs a new project's generator"),
  run: scaffold,
};
