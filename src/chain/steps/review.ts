import type { z } from 'zod';
import { roughTokens } from '../../agent/context/view.js';
import { converse, type Reading, spoken } from '../../agent/converse.js';
import { readFindings, readPartClaims, readRulings } from '../../agent/reply/findings.js';
import { isApproval } from '../../agent/reply/markers.js';
import type { Utterance } from '../../agent/speak.js';
import type { PartClaim } from '../../core/evidence.js';
import type { Hash } from '../../core/hash.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Files } from '../../core/snapshot.js';
import { partsOf } from '../../proof/parts.js';
import { type Context, done, type StepResult } from '../context.js';
import { disputedTests } from '../faults.js';
import { dialogueFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { testersEditor, withTestFiles } from '../rules.js';
import { type Review, type State, sameCode, specOf, withSuite } from '../state.js';
import { subtask } from './subtask.js';

const reviewSchema = strict({
  ...dialogueFields,
  kind: oneOf('kind', ['review']),
  /** `tests`: the Tester looks again at its failing tests, and may withdraw them. */
  of: oneOf('subject', ['code', 'tests']).default('code'),
}).describe('ends in findings or an approval');
export type ReviewStep = z.infer<typeof reviewSchema>;

/** The share of the window that one sitting's files may take. */
const sittingShare = 0.35;
const mostScreenshots = 4;

/** A dialogue that ends in findings or an approval. Code too large for one prompt is read in several sittings. */
async function review(step: ReviewStep, state: State, context: Context): Promise<StepResult> {
  if (step.of === 'tests') return reviewTests(step, state, context);
  const dialogue = await subtask(step, 'judge', state, context);
  const shots = context.effects.profile(step.assistant).images ? await screenshotsOf(state, context) : [];
  dialogue.images = [
    ...(dialogue.images ?? []),
    ...shots.map(({ hash }) => ({ mediaType: 'image/png' as const, hash })),
  ];
  const screenshots = shots.map(({ caption }) => `- ${caption}`).join('\n');
  const reports = { ...dialogue.memory.reports, screenshots };

  const { files } = dialogue.memory;
  const written = new Map([...files].filter(([path]) => Object.hasOwn(state.working.snapshot, path)));
  const groups = sittings(written, context.effects.profile(step.assistant).window * sittingShare);
  const craft = { work: 'review', language: state.target.language } as const;
  const checks = state.working.evidence?.results.map(({ id }) => id) ?? [];
  const opinions: Review[] = [];
  for (const [index, paths] of groups.entries()) {
    const fixed = { ...dialogue.memory.fixed, files: groups.length > 1 ? paths.join(', ') : '' };
    const memory = { ...dialogue.memory, fixed, reports, focus: paths.map((path) => ({ path })), readsAll: true };
    const key = groups.length > 1 ? `${context.key}/files.${index}` : context.key;
    const outcome = await converse(
      { ...dialogue, key, memory, craft },
      { read: async (reply) => readOpinion(reply, files, checks) },
    );
    if (outcome.status !== 'done') return { state, ...outcome };
    opinions.push(outcome.solution);
  }

  const claims = mergeClaims(opinions.flatMap((opinion) => opinion.claims));
  const { parts } = specOf(state, context.task);
  const lacking = claims
    .filter((claim) => !claim.present)
    .flatMap((claim) => parts.find(({ number }) => number === claim.part)?.text ?? []);
  const findings = [
    ...opinions.flatMap((one) => one.findings),
    ...lacking.map((part) => ({ text: `Missing: ${part}` })),
  ];
  const result: Review = { approved: findings.length === 0, findings, claims, stale: false };
  const working = { ...state.working, review: result };
  const best = sameCode(working, state.best) ? working : state.best;
  const detail = result.approved ? 'approved' : `${findings.length} finding${findings.length === 1 ? '' : 's'}`;
  return done({ ...state, working, best }, detail);
}

/** The start, and then the fullest screens that the tests ended on: a PNG is the larger the more it shows. */
async function screenshotsOf({ working }: State, { effects }: Context): Promise<{ hash: Hash; caption: string }[]> {
  const shots = new Map<Hash, { hash: Hash; caption: string; rank: number; topic: string }>();
  for (const result of working.evidence?.results ?? []) {
    const { screenshot: hash, kind, test, title } = result;
    if (!hash || shots.has(hash)) continue;
    const rank = kind === 'start' ? Number.MAX_SAFE_INTEGER : (await effects.blobs.get(hash)).length;
    shots.set(hash, {
      hash,
      rank,
      topic: partsOf(result).join() || hash,
      caption: kind === 'start' ? 'when it has started' : `at the very end of the test "${test ?? title}"`,
    });
  }
  const fullest = [...shots.values()].sort((a, b) => b.rank - a.rank);
  // The tests of one part end on much the same screen.
  return fullest.filter((shot) => fullest.find(({ topic }) => topic === shot.topic) === shot).slice(0, mostScreenshots);
}

function readOpinion(reply: Utterance, files: Files, checks: string[]): Reading<Review> {
  const text = spoken(reply);
  const approved = isApproval(text);
  const findings = approved ? [] : readFindings(text, [...files.keys()]);
  const claims = readPartClaims(text, checks);
  if (approved || findings.length > 0 || claims.length > 0)
    return { solution: { approved, findings, claims, stale: false } };
  return { problem: 'The reply has neither a finding nor an approval.' };
}

/** A part that anyone found is present. */
export function mergeClaims(claims: PartClaim[]): PartClaim[] {
  return [...new Set(claims.map((claim) => claim.part))].map((part) => {
    const found = claims.filter((claim) => claim.part === part && claim.present);
    return { part, present: found.length > 0, checks: [...new Set(found.flatMap((claim) => claim.checks))] };
  });
}

function sittings(files: Files, maxTokens: number): string[][] {
  const groups: string[][] = [[]];
  let used = 0;
  for (const [path, text] of files) {
    if (used > 0 && used + roughTokens(text) > maxTokens) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1)?.push(path);
    used += roughTokens(text);
  }
  return groups;
}

/** A test that a model wrote can be wrong. Only those can be withdrawn, and each withdrawal is on the record. */
async function reviewTests(step: ReviewStep, state: State, context: Context): Promise<StepResult> {
  const disputed = disputedTests(state, context.task);
  if (disputed.length === 0) return { state, status: 'skipped', detail: 'no test is in dispute' };
  const ids = disputed.map((test) => test.id);
  const editor = testersEditor(state, context);
  const outcome = await converse(await subtask(step, 'judge', state, context, editor), {
    read: async (reply) => ({ solution: readRulings(spoken(reply), ids) }),
  });
  if (outcome.status !== 'done') return { state, ...outcome };

  const withdrawn = disputed.flatMap(({ id, title, file, test }) => {
    const reason = outcome.solution.find((ruling) => ruling.id === id && !ruling.keep)?.reason;
    return reason === undefined ? [] : [{ id, title, file, test, reason }];
  });
  for (const { id, title, reason } of withdrawn)
    await context.effects.emit({ type: 'test.withdrawn', key: context.key, id, title, reason });
  const kept = outcome.solution.flatMap(({ id, keep, reason }) => (keep && reason ? [[id, reason]] : []));
  const explained = { ...state.explained, ...Object.fromEntries(kept) };
  const judged = { ...state, upheld: [...state.upheld, ...ids], explained };
  const detail = `withdrew ${withdrawn.length} of ${ids.length} failing tests`;
  const mended = editor.changed();
  if (mended.length > 0) {
    const message = `The Tester changed its own tests after they failed: ${mended.join(', ')}.`;
    await context.effects.emit({ type: 'notice', key: context.key, message });
  } else if (withdrawn.length === 0) return done(judged, detail);
  const suite = withTestFiles(state.suite, editor);
  return done(withSuite(judged, { ...suite, withdrawn: [...suite.withdrawn, ...withdrawn] }), detail);
}

export const reviewKind: StepKind<ReviewStep> = { schema: reviewSchema, run: review };
