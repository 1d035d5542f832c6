import { z } from 'zod';
import type { Evidence, Suite } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Snapshot } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import { languageFor } from '../../toolchains/index.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { weigh } from '../selection.js';
import { type Candidate, type State, sameCode } from '../state.js';

const checkSchema = strict({
  ...stepFields,
  kind: oneOf('kind', ['check']),
  /** False leaves out the requirement's examples, as the published chains do. */
  examples: z.boolean().default(true),
  /** Go back to the best candidate if this one is worse. */
  revert: z.boolean().default(false),
});
export type CheckStep = z.infer<typeof checkSchema>;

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
  if (kept || !best) return done({ ...state, working, best: working }, tally);
  if (!undo && !step.revert) return done({ ...state, working, best }, tally);
  const setback = `Your last change was undone: ${reason}.`;
  return done({ ...state, working: best, best, setback }, `${tally}; undone`);
}

/** Checks a candidate as it would be delivered. The effect runs the checks once for each distinct request. */
export async function examine(
  candidate: Candidate,
  target: Target,
  suite: Suite,
  context: Context,
): Promise<Candidate & { evidence: Evidence }> {
  const { effects, key, signal } = context;
  // An existing project keeps its own dependencies and its own list of them.
  if (context.task.repo) {
    const request = { target, snapshot: candidate.snapshot, suite, packages: [] };
    return { ...candidate, evidence: await effects.check(key, request, signal) };
  }
  const needed = await languageFor(target.language).dependencies(await effects.workspace.read(candidate.snapshot));
  const packages = needed.length > 0 ? await effects.install(`${key}/install`, target.language, needed, signal) : [];
  const snapshot = await withManifest({ ...candidate, packages }, target, context);
  return { ...candidate, packages, evidence: await effects.check(key, { target, snapshot, suite, packages }, signal) };
}

/** The candidate with its dependency file, which is made from what the code really imports. */
async function withManifest(candidate: Candidate, target: Target, { effects }: Context): Promise<Snapshot> {
  const files = await effects.workspace.read(candidate.snapshot);
  if (files.size === 0) return candidate.snapshot;
  const manifest = await languageFor(target.language).manifest(files, target.entry, candidate.packages);
  return effects.workspace.write(candidate.snapshot, manifest);
}

export const checkKind: StepKind<CheckStep> = { schema: checkSchema, run: check };
