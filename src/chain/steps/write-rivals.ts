import { converse } from '../../agent/converse.js';
import type { Doubted } from '../../core/evidence.js';
import type { Snapshot } from '../../core/snapshot.js';
import { count } from '../../proof/verdict.js';
import { type Context, done, type StepResult, within } from '../context.js';
import type { WriteStep } from '../fields.js';
import { initialState, type State, sameCode } from '../state.js';
import { commission } from './write-code.js';

const mostContinued = 2;

/** Has the model go on from its second choice, where it was least sure of the program. The challenge compares what comes of that. */
export async function writeRivals(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  const { effects } = context;
  const { snapshot } = state.working;
  const skipped = (detail: string): StepResult => ({ state, status: 'skipped', detail });
  if (!effects.profile(step.assistant).prefill) return skipped('the model cannot go on from a begun reply');
  if (state.isAlone) return skipped('the samples are in doubt already');
  const doubts = (await effects.doubts(snapshot)).filter(({ alternatives }) => alternatives.length > 0);
  if (doubts.length === 0) return skipped('no token is in doubt');

  const rivals = [...(state.rivals ?? [])];
  const known = rivals.length;
  for (const [index, doubt] of doubts.slice(0, mostContinued).entries()) {
    const rival = await continued(doubt, step, state, within(context, `doubt.${index}`));
    if (rival && ![snapshot, ...rivals].some((other) => sameCode({ snapshot: rival }, { snapshot: other })))
      rivals.push(rival);
  }
  return done({ ...state, rivals }, `wrote ${count(rivals.length - known, 'rival')}`);
}

/** The file is asked for as it first was, and the reply is begun with all that came before the doubted token. */
async function continued(doubt: Doubted, step: WriteStep, state: State, context: Context): Promise<Snapshot | null> {
  const { path, line, start, alternatives } = doubt;
  const { [path]: file = null, ...others } = state.working.snapshot;
  const working = { ...initialState(state.target, []).working, snapshot: others };
  // A reply is begun only for a try that is aimed at one file.
  const focus = state.focus && [{ path, score: 1, tries: 1 }, ...state.focus.filter((one) => one.path !== path)];
  const { dialogue, reader, editor } = await commission(step, [path], { ...state, working, focus }, context);
  const fence = dialogue.prefill?.split('\n')[0];
  if (!fence) return null;
  const lines = (await context.effects.workspace.read({ [path]: file })).get(path)?.split('\n') ?? [];
  const fork = `${lines[line - 1]?.slice(0, start)}${alternatives[0]}`;
  const prefill = [fence, ...lines.slice(0, line - 1), fork].join('\n');
  const { status } = await converse({ ...dialogue, prefill, temperature: 0, rounds: 1 }, reader);
  const written = editor.snapshot[path];
  return status === 'done' && written ? { ...others, [path]: written } : null;
}
