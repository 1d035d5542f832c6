import type { Effects } from '../core/effects.js';
import type { StepStatus } from '../core/events.js';
import type { Task } from '../core/task.js';
import type { Phrases, Role } from '../dialogue/dialogue.js';
import type { State } from './state.js';
import type { Step } from './step.js';

/** What a chain says to every one of its steps. */
export interface Team {
  roles: Record<string, Omit<Role, 'id'>>;
  phrases: Phrases;
  constraints: string;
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
  /** Runs a step that this one holds, under `context.key`. */
  run(step: Step, state: State, context: Context): Promise<State>;
}

export interface StepResult {
  state: State;
  status: StepStatus;
  /** A few words on how it ended. */
  detail: string;
}

export function done(state: State, detail: string): StepResult {
  return { state, status: 'done', detail };
}

export function within(context: Context, part: string): Context {
  return { ...context, key: `${context.key}/${part}` };
}
