import { holds } from './conditions.js';
import type { Context, Step, StepResult } from './context.js';
import { kindOf } from './registry.js';
import type { Chain } from './schema.js';
import type { State } from './state.js';
import './steps/index.js';
import { roleOf } from './steps/subtask.js';

/** Where finished steps keep their state. Resume rests on it. */
export interface Checkpoints {
  load(key: string): Promise<State | null>;
  save(key: string, result: StepResult): Promise<void>;
}

export function createContext(
  chain: Chain,
  world: Pick<Context, 'task' | 'effects' | 'signal' | 'attended'>,
  checkpoints: Checkpoints,
): Context {
  const run: Context['run'] = async (step, state, context) => {
    context.signal.throwIfAborted();
    if (state.halted) return state;
    const finished = await checkpoints.load(context.key);
    if (finished) return finished;
    const { halted, ...result } = await runStep(step, state, context);
    if (halted) result.state = { ...result.state, halted };
    await checkpoints.save(context.key, result);
    return result.state;
  };
  return { ...world, key: '', team: chain, temperature: chain.temperature, run };
}

export async function runChain(chain: Chain, start: State, context: Context): Promise<State> {
  let state = start;
  for (const phase of chain.phases) {
    for (const step of phase.steps)
      state = await context.run(step, state, { ...context, key: `${phase.name}/${step.name}` });
  }
  return state;
}

async function runStep(step: Step, state: State, context: Context): Promise<StepResult> {
  const unmet = step.when.find((condition) => !holds(condition, state, context, step.assistant));
  const excuse = step.unless.find((condition) => holds(condition, state, context, step.assistant));
  if (unmet || excuse) return { state, status: 'skipped', detail: excuse ?? `not ${unmet}` };

  const [instructor, assistant] = [step.instructor, step.assistant].map((id) => id && roleOf(id, context).title);
  await context.effects.emit({
    type: 'step.started',
    key: context.key,
    kind: step.kind,
    name: step.name,
    instructor,
    assistant,
  });
  return kindOf(step).run(step, state, context);
}
