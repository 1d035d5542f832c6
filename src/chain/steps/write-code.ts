import { isTestPath } from '../../agent/context/map.js';
import { roughTokens } from '../../agent/context/view.js';
import { converse, type Outcome, type Reader, spoken } from '../../agent/converse.js';
import type { Dialogue } from '../../agent/dialogue.js';
import type { Editor } from '../../agent/editor.js';
import { fileReader } from '../../agent/file-reader.js';
import { hasWholeFiles } from '../../agent/reply/endings.js';
import { readPlannedFiles } from '../../agent/reply/plan.js';
import { defaultEstimator, estimate } from '../../confidence/estimators.js';
import type { ModelProfile } from '../../core/model.js';
import type { Files } from '../../core/snapshot.js';
import { checkPath } from '../../project/paths.js';
import { languageFor } from '../../toolchains/index.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { faultsOf } from '../faults.js';
import type { WriteStep } from '../fields.js';
import { attempted } from '../registry.js';
import { mend, revise, withRefusals } from '../revision.js';
import { editorOn, programmersLock } from '../rules.js';
import type { State } from '../state.js';
import { editedByHand } from './consult.js';
import { inputsOf } from './inputs.js';
import { roleOf, subtask } from './subtask.js';

/** Writes the program or revises it. A plan too large for one reply is written a few files at a time, in its order. */
export async function writeCode(step: WriteStep, start: State, context: Context): Promise<StepResult> {
  if (context.task.repo) return writeFiles(step, [], start, context);
  const existing = await context.effects.workspace.read(start.working.snapshot);
  const toWrite = plannedFiles(step, start).filter((path) => !existing.has(path));
  if (existing.size > 0 && (toWrite.length === 0 || !step.plan)) return writeFiles(step, [], start, context);

  const size = filesAtOnce(context.effects.profile(step.assistant));
  const atOnce = step.tools?.length && context.effects.profile(step.assistant).tools;
  if (atOnce || toWrite.length <= size) return writeFiles(step, toWrite, start, context);
  let state = start;
  const setbacks: StepResult[] = [];
  for (let index = 0; index < toWrite.length; index += size) {
    const batch = toWrite.slice(index, index + size).filter((path) => !Object.hasOwn(state.working.snapshot, path));
    if (batch.length === 0) continue;
    const result = await writeFiles(step, batch, state, within(context, `files.${index / size}`));
    if (result.status !== 'done') setbacks.push(result);
    state = result.state;
  }
  return { ...(setbacks[0] ?? done(state, `wrote ${Object.keys(state.working.snapshot).length} files`)), state };
}

function plannedFiles(step: WriteStep, { notes, target, suite }: State): string[] {
  const language = languageFor(target.language);
  const planned = readPlannedFiles((step.plan && notes[step.plan]) ?? '')
    .flatMap(({ path }) => {
      const checked = checkPath(path);
      return 'path' in checked ? [checked.path] : [];
    })
    // Data files are made by the program, and the manual and the dependency file come later.
    .filter((path) => language.isSource(path) || /\.(html|css|js|sql)$/.test(path))
    .filter((path) => !Object.hasOwn(suite.files, path));
  return [...new Set([...planned, target.entry])];
}

/** One dialogue, which writes `paths`, or revises the code if there are none. */
function writeFiles(step: WriteStep, paths: string[], state: State, context: Context): Promise<StepResult> {
  return attempted(step, state, context, (attempt) => attemptFiles(step, paths, state, attempt));
}

async function attemptFiles(step: WriteStep, paths: string[], state: State, context: Context): Promise<StepResult> {
  const { dialogue, reader, editor } = await commission(step, paths, state, context);
  const outcome = await converse(dialogue, reader);
  const feedback = [...state.feedback, ...(dialogue.toolbox?.desk.answers ?? [])];
  return accepted(outcome, editor, step, { ...state, feedback }, context);
}

/** The dialogue that asks for these files, what reads its replies, and where they go. */
export async function commission(
  step: WriteStep,
  paths: string[],
  state: State,
  context: Context,
): Promise<{ dialogue: Dialogue; reader: Reader<Editor>; editor: Editor }> {
  const { task, effects } = context;
  const { snapshot } = state.working;
  const [before, existing] = [await effects.workspace.files({}), await effects.workspace.files(snapshot)];
  const isDraft = (path: string): boolean =>
    !before.has(path) && !task.seed?.[path] && !editedByHand(state.working, path);
  const drafts = new Set(Object.keys(snapshot).filter(isDraft));
  // While a new project is first written, nothing judges it yet.
  const locked = programmersLock(state, paths.length > 0 && !task.seed ? new Map() : existing, context);
  // The Tester's files lie beside the code, so that they can be read and run.
  const editor = editorOn({ ...snapshot, ...state.suite.files }, { locked, drafts }, context);
  const base = await subtask(step, 'deliver', state, context, editor);
  const { files: shown, focus, fixed } = base.memory;
  const likeliest = focus.find(({ path }) => shown.has(path) && (fixed.editTests || !isTestPath(path)))?.path;
  const expected = paths.length > 0 ? paths : [likeliest ?? focus[0]?.path ?? state.target.entry];
  const dialogue = forFiles(
    base,
    fixed.alternative ? [...expected, String(fixed.alternative)] : expected,
    step,
    state,
    context,
  );
  const begun = dialogue.prefill && effects.profile(step.assistant).prefill ? expected[0] : undefined;
  const seen =
    base.toolbox?.desk.seen ?? new Set([...shown.keys()].filter((path) => shown.get(path) === existing.get(path)));
  return { dialogue, editor, reader: fileReader(editor, { expected, seen, drafts, begun }) };
}

/** The state with what a dialogue wrote. Whole files are worth checking even where it failed to bring the rest. */
async function accepted(
  outcome: Outcome<Editor>,
  editor: Editor,
  step: WriteStep,
  state: State,
  context: Context,
): Promise<StepResult> {
  const { team, effects } = context;
  const author = roleOf(step.assistant, context).title;
  const reply = outcome.status === 'done' ? outcome.reply : null;
  const summary = reply?.summary ?? (reply?.acted ? spoken(reply) : '');
  const changed = editor.changed();
  const working = withRefusals(
    state.working,
    editor,
    outcome.status === 'done' || outcome.halted ? null : outcome.detail,
  );
  if (summary) working.summaries = [...(working.summaries ?? []), summary];
  // The gate judges one reply. What was written with tools has been tried, with the same sources at hand.
  const ended = (next: State, detail: string): StepResult =>
    outcome.status === 'done'
      ? done(next, detail, reply?.acted ? undefined : outcome.reply)
      : { state: next, ...outcome };

  if (changed.length === 0) {
    const setback = reply ? 'Your last reply left the code as it was. Take another approach.' : '';
    const result = ended({ ...state, working, unchanged: state.unchanged + 1, setback }, 'no change');
    // A role that has looked into what is wanted of it, and says that it changes nothing, would say so again.
    const isWanted = working.history.length === 0 || faultsOf(state, context.task).length > 0;
    const text = outcome.status === 'done' ? summary : outcome.stuck && outcome.detail;
    return text && isWanted ? { halted: { role: author, text }, ...result } : result;
  }
  const isNew = !(await effects.workspace.files(working.snapshot)).has(changed[0] ?? '');
  const subject = reply?.summary?.split('\n', 1)[0] ?? `${isNew ? 'Write' : 'Revise'} ${listed(changed)}`;
  const snapshot = Object.fromEntries(
    Object.entries(editor.snapshot).filter(([path]) => !Object.hasOwn(state.suite.files, path)),
  );
  const change = { key: reply?.key ?? context.key, snapshot, origins: editor.origins, subject, author };
  if (reply?.summary) working.subject ??= subject;
  const written = await revise(working, change, context);
  const uncertainty = reply && !reply.acted ? estimate(team.estimator ?? defaultEstimator, reply) : null;
  const mended = step.mend ? await mend(written, changed, context) : written;
  return ended(
    { ...state, working: { ...mended, uncertainty }, unchanged: 0, setback: '' },
    `wrote ${listed(changed)}`,
  );
}

function listed(paths: string[]): string {
  return paths.length <= 3 ? paths.join(', ') : `${paths.slice(0, 2).join(', ')} and ${paths.length - 2} more files`;
}

/** What a new file is taken to need, in tokens. */
const fileTokens = 1200;
/** Past this many files a reply, models start to skimp on each. */
const mostFilesAtOnce = 5;
/** Asked again at the same temperature, a model gives the same answer. */
const warmerAfterSetback = 0.7;

function filesAtOnce({ window, outputLimit }: ModelProfile): number {
  const replyRoom = Math.min(outputLimit, window / 4);
  return Math.max(1, Math.min(mostFilesAtOnce, Math.floor(replyRoom / fileTokens)));
}

/** Sizes the dialogue for these files, and chooses between whole files and edits. */
function forFiles(dialogue: Dialogue, paths: string[], step: WriteStep, state: State, { task }: Context): Dialogue {
  const { memory, effects } = dialogue;
  const profile = effects.profile(step.assistant);
  const language = languageFor(state.target.language);
  const weak = profile.strength === 'weak';
  const newTokens = weak && state.target.kind === 'command' ? fileTokens / 2 : fileTokens;
  const wholeTokens = tokensToWrite(paths, memory.files, newTokens);
  const abridged = memory.fixed.edits === true;
  const tooLarge = abridged || wholeTokens > Math.min(profile.outputLimit, profile.window / 3);
  const revising = paths.every((path) => memory.files.has(path));
  const edits = revising && (tooLarge || (profile.editFormat === 'search-replace' && wholeTokens > fileTokens));
  const begun = step.begin && weak && !edits && paths.length === 1 && language.isSource(paths[0] ?? '');
  const opening =
    paths[0] === state.target.entry && !task.repo
      ? language.guide.opening(state.target.kind, inputsOf(task, state))
      : '';
  return {
    ...dialogue,
    memory: {
      ...memory,
      fixed: { ...memory.fixed, files: paths.join(', '), edits },
      focus: revising ? memory.focus.filter(({ path }) => paths.includes(path) || !language.isTest(path)) : [],
    },
    temperature: state.setback ? Math.max(dialogue.temperature, warmerAfterSetback) : dialogue.temperature,
    craft: { work: 'write', language: language.name },
    replyTokens: edits ? fileTokens : wholeTokens,
    prefill: begun ? `\`\`\`${language.tag}\n${opening}` : undefined,
    enough: begun ? (text) => hasWholeFiles(text, paths) : undefined,
  };
}

function tokensToWrite(paths: string[], existing: Files, newTokens: number): number {
  return paths.reduce((sum, path) => sum + Math.max(newTokens, roughTokens(existing.get(path) ?? '') + 400), 0);
}
