import { z } from 'zod';
import { provide } from '../../agent/packages.js';
import type { ChallengeRequest, Evidence, Suite } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import { onlyJudges } from '../../core/repository.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Target } from '../../core/task.js';
import { checksPass } from '../../proof/compare.js';
import { languageFor } from '../../toolchains/index.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { revise } from '../revision.js';
import { weigh } from '../selection.js';
import { type Candidate, type State, sameCode } from '../state.js';

const checkSchema = strict({
  ...stepFields,
  kind: oneOf('kind', ['check']),
  /** False leaves out the requirement's examples, as the published chains do. */
  examples: z.boolean().default(true),
  /** Go back to the best candidate if this one is worse. */
  revert: z.boolean().default(false),
}).describe('runs the checks, and remembers the best version');
export type CheckStep = z.infer<typeof checkSchema>;

const mostRivals = 3;

/** Gathers evidence on the working candidate, with no model, and remembers it if it is the best so far. */
async function check(step: CheckStep, state: State, context: Context): Promise<StepResult> {
  const { target } = state;
  const cases = state.suite.cases.filter((one) => step.examples || one.source !== 'example');
  const suite = { ...state.suite, cases };
  const working = await examine(state.working, target, suite, context);
  const results = working.evidence.results;
  const passed = results.filter((result) => result.status === 'pass').length;
  const tally = `${passed} of ${results.length} checks pass`;
  const snapshot = hashValue(working.snapshot);
  if (sameCode(working, state.best)) return done({ ...state, working, best: working }, tally);

  const best = state.best && (await examine(state.best, target, suite, within(context, 'best')));
  const { kept, undo, reason } = await weigh(working, best, context);
  await context.effects.emit({ type: 'candidate', key: context.key, snapshot, kept, reason });
  const loser = kept ? best : working;
  const rivals =
    loser && checksPass(loser.evidence) ? [loser.snapshot, ...(state.rivals ?? [])].slice(0, mostRivals) : state.rivals;
  if (kept || !best) return done({ ...state, working, best: working, rivals }, tally);
  if (!undo && !step.revert) return done({ ...state, working, best, rivals }, tally);
  const setback = `Your last change was undone: ${reason}.`;
  return done({ ...state, working: best, best, setback }, `${tally}; undone`);
}

/** Checks a candidate as it would be delivered. The effect runs the checks once for each distinct request. */
export async function examine(
  given: Candidate,
  target: Target,
  suite: Suite,
  context: Context,
  challenge?: ChallengeRequest,
): Promise<Candidate & { evidence: Evidence }> {
  const { effects, key, signal } = context;
  const { workspace } = effects;
  const language = languageFor(target.language);
  const { packages, files } = await provide(given.snapshot, { ...context, target });
  // A review changes nothing.
  const isListed = Object.keys(files).length > 0 && !onlyJudges(context.task.repo);
  const change = { key: `${key}/install`, snapshot: { ...given.snapshot, ...files }, origins: [], author: 'Surefoot' };
  const candidate = isListed
    ? { ...(await revise(given, { ...change, subject: 'List the new packages' }, context)), review: given.review }
    : given;
  // A new project's dependency file is made from what its code really imports. An existing one keeps its own.
  const own = context.task.repo ? new Map() : await workspace.read(candidate.snapshot);
  const manifest = own.size > 0 ? await language.manifest(own, target.entry, packages) : [];
  const snapshot = await workspace.write(candidate.snapshot, manifest);
  return {
    ...candidate,
    packages,
    evidence: await effects.check(key, { target, snapshot, suite, packages, challenge }, signal),
  };
}

export const checkKind: StepKind<CheckStep> = { schema: checkSchema, run: check };
