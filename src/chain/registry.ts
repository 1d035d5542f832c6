import type { z } from 'zod';
import type { Dialogue } from '../agent/dialogue.js';
import { coreTools } from '../agent/tools/index.js';
import type { Tool } from '../agent/tools/tool.js';
import type { Settings } from '../settings/settings.js';
import type { Context, Step, StepResult, Team } from './context.js';
import type { DialogueFields } from './fields.js';
import type { State } from './state.js';

export interface StepKind<Own extends Step = Step> {
  /** Its description is what the reference says of the kind. */
  schema: z.ZodObject;
  run(step: Own, state: State, context: Context): Promise<StepResult>;
  /** It has `steps`, which it runs through `context.run`. */
  holdsSteps?: boolean;
  /** It leaves a note under its name, which later prompts may use. */
  leavesNote?: boolean;
  /** What the schema cannot see. `notes` are the names of all the chain's notes. */
  problems?(step: Own, notes: string[]): string[];
}

/** One try at a dialogue whose reply is handed on. */
type Attempt = (context: Context) => Promise<StepResult>;

/** What can be added to chains. */
export interface ChainExtension {
  /** By the name of the kind. */
  steps?: Record<string, StepKind>;
  /** More keys for a chain's file, and for each of its steps that is a dialogue. */
  chainFields?: z.ZodRawShape;
  dialogueFields?: z.ZodRawShape;
  problems?(step: Step): string[];
  /** What the settings change in the chain. */
  adjust?(team: Team, settings: Partial<Settings>): Partial<Team>;
  /** Reads a folder as the source of a chain. */
  readFolder?(dir: string): unknown;
  /** May look at what an attempt gave, and make another from the same state. */
  aroundAttempt?(step: Step & DialogueFields, start: State, context: Context, attempt: Attempt): Promise<StepResult>;
  example?: Dialogue['example'];
  tools?: Tool[];
}

export const stepKinds = new Map<string, StepKind>();
export const chainExtensions: ChainExtension[] = [];

export function extendChains(extension: ChainExtension): void {
  chainExtensions.push(extension);
  for (const [name, kind] of Object.entries(extension.steps ?? {})) stepKinds.set(name, kind);
}

export function allTools(): Tool[] {
  return [...coreTools, ...chainExtensions.flatMap(({ tools = [] }) => tools)];
}

export function kindOf({ kind }: Step): StepKind {
  const found = stepKinds.get(kind);
  if (!found) throw new Error(`No step kind "${kind}" is registered.`);
  return found;
}

/** Makes an attempt, inside whatever extensions put around it. */
export function attempted(
  step: Step & DialogueFields,
  start: State,
  context: Context,
  attempt: Attempt,
): Promise<StepResult> {
  const wrap = (inner: Attempt, { aroundAttempt }: ChainExtension): Attempt =>
    aroundAttempt ? (given) => aroundAttempt(step, start, given, inner) : inner;
  return chainExtensions.reduce(wrap, attempt)(context);
}
