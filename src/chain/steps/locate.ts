import { z } from 'zod';
import { isTestPath } from '../../agent/context/map.js';
import { rankProject } from '../../agent/context/rank.js';
import type { Focus } from '../../core/repository.js';
import { oneOf, strict } from '../../core/schema.js';
import { holdsCases } from '../../toolchains/cases.js';
import { languageOfPath } from '../../toolchains/index.js';
import { type Context, done, type StepResult } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import type { State } from '../state.js';

const locateSchema = strict({
  ...stepFields,
  kind: oneOf('kind', ['locate']),
  /** Keep the ranking. The first try is left to the model's choice, and each later one is aimed at the file whose turn it is. */
  rotate: z.boolean().default(false),
}).describe("ranks an existing project's files");
export type LocateStep = z.infer<typeof locateSchema>;

const mostTargets = 3;

/** Finds the files that the request concerns, with no model. */
async function locate(step: LocateStep, state: State, context: Context): Promise<StepResult> {
  const { requirement, repo } = context.task;
  const files = await context.effects.workspace.files(state.working.snapshot);
  const changed = Object.keys(state.working.snapshot)
    .filter((path) => !holdsCases(path, files.get(path) ?? ''))
    .join('\n');
  const ranked = (step.rotate && state.focus) || rankProject(files, `${requirement}\n${changed}`);
  const focus = step.rotate ? rotated(ranked, repo?.editTests === true) : ranked;
  const leading = focus.slice(0, focus[0]?.tries ? 1 : mostTargets).map(({ path }) => path);
  return done({ ...state, focus }, leading.join(', ') || 'no text files');
}

/** Tries are shared out in proportion to the files' scores. */
function rotated(focus: Focus[], editTests: boolean): Focus[] {
  if (focus.every(({ tries }) => tries === undefined)) return focus.map((place) => ({ ...place, tries: 0 }));
  const byScore = focus.toSorted((a, b) => b.score - a.score);
  // A file may share no word with the request and still hold the fault.
  const floor = (byScore[0]?.score ?? 0) / 3 || 1;
  const claim = ({ score, tries = 0 }: Focus): number => (score + floor) / (2 * tries + 1);
  const [next] = byScore
    .filter(({ path }, rank) => (rank === 0 || languageOfPath(path)) && (editTests || !isTestPath(path)))
    .slice(0, mostTargets)
    .sort((a, b) => claim(b) - claim(a));
  return next ? [{ ...next, tries: (next.tries ?? 0) + 1 }, ...byScore.filter((other) => other !== next)] : focus;
}

export const locateKind: StepKind<LocateStep> = { schema: locateSchema, run: locate };
