import type { z } from 'zod';
import type { Phrases, Role } from '../agent/dialogue.js';
import type { Utterance } from '../agent/speak.js';
import type { Effects } from '../core/effects.js';
import type { StepStatus } from '../core/events.js';
import type { Task } from '../core/task.js';
import type { gateSchema } from './fields.js';
import type { State } from './state.js';
import type { Step } from './steps/step.js';

/** What a chain says to every one of its steps. */
interface Team {
  roles: Record<string, Omit<Role, 'id'>>;
  phrases: Phrases;
  constraints: string;
  gate: z.infer<typeof gateSchema>;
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
  /** What the gate looked up, quoted, when it asks again. */
  references?: string;
  /** Runs a step that this one holds, under `context.key`. */
  run(step: Step, state: State, context: Context): Promise<State>;
}

export interface StepResult {
  state: State;
  status: StepStatus;
  /** A few words on how it ended. */
  detail: string;
  /** The reply that the step hands on, for the gate. */
  reply?: Utterance;
}

export function done(state: State, detail: string, reply?: Utterance): StepResult {
  return { state, status: 'done', detail, reply };
}

export function within(context: Context, part: string): Context {
  return { ...context, key: `${context.key}/${part}` };
}
