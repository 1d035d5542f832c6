import type { Phrases, Role } from '../agent/dialogue.js';
import type { Utterance } from '../agent/speak.js';
import type { EstimatorName } from '../confidence/estimators.js';
import type { Effects } from '../core/effects.js';
import type { StepStatus } from '../core/events.js';
import type { Task } from '../core/task.js';
import type { Halt } from '../core/tools.js';
import type { Condition } from './conditions.js';
import type { StepFields } from './fields.js';
import type { State } from './state.js';

/** What is known of any step. Its kind knows the rest. */
export interface Step extends StepFields {
  kind: string;
  instructor?: string;
  assistant?: string;
  subtask?: string;
  prompt?: string;
  produces?: string;
  tools?: string[];
  steps?: Step[];
  times?: number;
  until?: Condition[];
}

/** What a chain says to every one of its steps. */
export interface Team {
  roles: Record<string, Omit<Role, 'id'>>;
  phrases: Phrases;
  constraints: string;
  /** Measures a candidate's uncertainty. */
  estimator?: EstimatorName;
}

export interface Context {
  key: string;
  task: Task;
  team: Team;
  effects: Effects;
  signal: AbortSignal;
  /** A person wants to be consulted. */
  attended: boolean;
  /** The chain's, unless an enclosing step asks for more variety. */
  temperature: number;
  /** Reference material, quoted, for another attempt. */
  references?: string;
  /** Runs a step that this one holds, under `context.key`. */
  run(step: Step, state: State, context: Context): Promise<State>;
}

export interface StepResult {
  state: State;
  status: StepStatus;
  /** A few words on how it ended. */
  detail: string;
  /** The reply that the step hands on. */
  reply?: Utterance;
  /** The run ends here. */
  halted?: Halt;
}

export function done(state: State, detail: string, reply?: Utterance): StepResult {
  return { state, status: 'done', detail, reply };
}

export function within(context: Context, part: string): Context {
  return { ...context, key: `${context.key}/${part}` };
}

export function allSteps(steps: Step[]): Step[] {
  return steps.flatMap((step) => [step, ...allSteps(step.steps ?? [])]);
}
