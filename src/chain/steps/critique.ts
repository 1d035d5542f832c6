import type { z } from 'zod';
import { hunksOf, numberedLines } from '../../agent/context/diff.js';
import { isGenerated } from '../../agent/context/rank.js';
import { converse, type Reading } from '../../agent/converse.js';
import { readFindings } from '../../agent/reply/findings.js';
import { isApproval, visibleText } from '../../agent/reply/markers.js';
import type { Utterance } from '../../agent/speak.js';
import { fenced } from '../../agent/template.js';
import type { Reply } from '../../core/model.js';
import type { Level } from '../../core/repository.js';
import type { ReviewFinding } from '../../core/result.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Files } from '../../core/snapshot.js';
import { type Context, done, type StepResult } from '../context.js';
import { dialogueFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import type { State } from '../state.js';
import { placesIn } from './explore.js';
import { subtask } from './subtask.js';

const critiqueSchema = strict({ ...dialogueFields, kind: oneOf('kind', ['critique']) }).describe(
  'adds findings on the diff under review',
);
export type CritiqueStep = z.infer<typeof critiqueSchema>;

const contextLines = 10;
const findingsTokens = 1000;

/** Reviews a change, not a program: the diff is read in as many sittings as it takes, and each finding has its place. */
async function critique(step: CritiqueStep, state: State, context: Context): Promise<StepResult> {
  const { workspace } = context.effects;
  const [before, after] = [await workspace.files({}), await workspace.files(state.working.snapshot)];
  const files = new Map([...before, ...after]);
  const changed = reviewable(Object.keys(state.working.snapshot), before, after);
  const dialogue = await subtask(step, 'judge', state, context);
  const maxChars = Math.min(context.effects.profile(step.assistant).window * 0.9, 60_000);
  const findings = [...(state.critique?.findings ?? [])];
  const unread = new Set<string>();

  for (const [index, { paths, text }] of sittings(before, after, changed, maxChars).entries()) {
    // The diff is fixed, so that it is the surrounding code which gives way in a small window.
    const { diff: _whole, ...reports } = dialogue.memory.reports;
    const memory = { ...dialogue.memory, reports, fixed: { ...dialogue.memory.fixed, diff: text } };
    const read = async (reply: Utterance): Promise<Reading<Remark[]>> => {
      const remarks = readRemarks(reply, files, paths);
      if (remarks.length > 0 || isApproval(reply.text)) return { solution: remarks };
      return { problem: 'The reply has neither an approval nor a finding with a File line and an Issue line.' };
    };
    const key = `${context.key}/diff.${index}`;
    const outcome = await converse({ ...dialogue, key, memory, replyTokens: findingsTokens }, { read });
    if (outcome.status !== 'done') for (const path of paths) unread.add(path);
    for (const remark of outcome.status === 'done' ? outcome.solution : []) {
      const finding = { ...remark, ...placed(remark, before, after), stage: step.name, confirmedBy: null };
      if (!findings.some((other) => same(other, finding))) findings.push(finding);
    }
  }
  const read = [...new Set([...(state.critique?.read ?? []), ...changed.filter((path) => !unread.has(path))])];
  const next = { ...state, critique: { findings, read } };
  if (unread.size > 0) return { state: next, status: 'failed', detail: `no usable reply on ${[...unread].join(', ')}` };
  const found = findings.length - (state.critique?.findings.length ?? 0);
  return done(next, `${found} finding${found === 1 ? '' : 's'}`);
}

/** Binaries, secrets and generated files such as lock files are not read. */
export function reviewable(paths: string[], before: Files, after: Files): string[] {
  return paths.filter((path) => (before.has(path) || after.has(path)) && !isGenerated(path));
}

/** A line that the file does not have, or none at all, becomes the file's first changed line. */
export function placed(
  { path, line }: { path: string; line?: number },
  before: Files,
  after: Files,
): { line: number; inDiff: boolean } {
  const [old, text] = [before.get(path) ?? '', after.get(path) ?? ''];
  const last = text.trimEnd().split('\n').length;
  const at = line && line <= last ? line : Math.max(1, Math.min(last, hunksOf(old, text, 0)[0]?.newStart ?? 1));
  const inDiff = hunksOf(old, text, 3).some(({ newStart, newLines }) => at >= newStart && at < newStart + newLines);
  return { line: at, inDiff };
}

function same(a: ReviewFinding, b: ReviewFinding): boolean {
  return a.path === b.path && a.line === b.line && a.issue === b.issue;
}

function sittings(before: Files, after: Files, paths: string[], maxChars: number): { paths: string[]; text: string }[] {
  const all: { paths: string[]; text: string }[] = [];
  for (const path of paths) {
    const title = `${path}${after.has(path) ? (before.has(path) ? '' : ' (new)') : ' (deleted)'}`;
    const pieces: string[] = [];
    for (const line of numberedLines(before.get(path) ?? '', after.get(path) ?? '', contextLines)) {
      if ((pieces.at(-1)?.length ?? maxChars) + line.length >= maxChars) pieces.push('');
      pieces[pieces.length - 1] += `${line}\n`;
    }
    for (const text of pieces.map((piece) => `${title}\n${fenced(piece)}`)) {
      const open = all.at(-1);
      if (!open || open.text.length + text.length > maxChars) all.push({ paths: [path], text });
      else all[all.length - 1] = { paths: [...new Set([...open.paths, path])], text: `${open.text}\n\n${text}` };
    }
  }
  return all;
}

export type Remark = Omit<ReviewFinding, 'stage' | 'inDiff' | 'confirmedBy' | 'line'> & { line: number | undefined };

const label = /^[\s>#*-]*(?:\d+[.)] )?\**(file|line|severity|thought|issue|suggestion|confidence)\**:\**(.*)/i;
const mostRemarks = 20;

/** Findings given as labelled lines or, failing that, as list items that name a file. `paths` are the files under review. */
export function readRemarks(reply: Pick<Reply, 'text' | 'tokens'>, files: Files, paths: string[]): Remark[] {
  const text = visibleText(reply.text);
  const blocks = blocksOf(text);
  const remarks = blocks.flatMap(({ file = '', line = '', thought = '', issue = '', suggestion = '', ...rest }) => {
    const [place] = file
      ? placesIn(file.replace(/[`*]/g, ''), files)
      : paths.length === 1
        ? [{ path: paths[0] ?? '' }]
        : [];
    if (!place || !issue || /^(?:none|n\/a|no issues?(?: found)?)\.?$/i.test(issue)) return [];
    return {
      path: place.path,
      line:
        ('line' in place && place.line) || Number(/\d+/.exec(line + file.replace(place.path, ''))?.[0]) || undefined,
      ...{ thought, issue, suggestion },
      severity: levelOf(rest.severity) ?? 'medium',
      confidence: levelOf(rest.confidence),
      probability: probabilityOf(issue, reply),
    };
  });
  const loose = blocks.length > 0 ? [] : readFindings(text, paths);
  for (const { path, line, text: issue } of loose) {
    if (!path || !line) continue;
    const probability = probabilityOf(issue, reply);
    remarks.push({ path, line, thought: '', issue, suggestion: '', severity: 'medium', confidence: null, probability });
  }
  return remarks.slice(0, mostRemarks);
}

/** A label that comes a second time begins the next finding. */
function blocksOf(text: string): Record<string, string>[] {
  const blocks: Record<string, string>[] = [];
  let [open, inFence] = ['', false];
  for (const line of text.split('\n')) {
    const [, written, value = ''] = (!inFence && label.exec(line.slice(0, 4000))) || [];
    const name = written?.toLowerCase();
    if (open === 'suggestion' && line.trimStart().startsWith('```')) inFence = !inFence;
    if (name && name in (blocks.at(-1) ?? { [name]: '' })) blocks.push({});
    const block = blocks.at(-1);
    if (block && name) [open, block[name]] = [name, value.trim()];
    else if (!inFence && /^\s*(?:$|<INFO>|#|---)/.test(line)) open = '';
    else if (block && /^(?:thought|issue|suggestion)$/.test(open)) block[open] = `${block[open]}\n${line}`.trim();
  }
  return blocks;
}

function levelOf(text = ''): Level | null {
  if (/^\W*(?:high|critical|major|blocker|certain)/i.test(text)) return 'high';
  if (/^\W*(?:medium|moderate)/i.test(text)) return 'medium';
  return /^\W*(?:low|minor|nit)/i.test(text) ? 'low' : null;
}

function probabilityOf(issue: string, { text, tokens }: Pick<Reply, 'text' | 'tokens'>): number | null {
  const from = text.lastIndexOf(issue);
  const within = from < 0 ? [] : (tokens ?? []).filter(({ start, end }) => end > from && start < from + issue.length);
  if (within.length === 0) return null;
  return Math.round((100 * within.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0)) / within.length) / 100;
}

export const critiqueKind: StepKind<CritiqueStep> = { schema: critiqueSchema, run: critique };
