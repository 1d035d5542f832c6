import type { z } from 'zod';
import type { Effects } from '../../core/effects.js';
import type { ToolCall } from '../../core/model.js';
import type { Files } from '../../core/snapshot.js';
import type { Target, Task } from '../../core/task.js';
import type { Shell, ToolOutcome } from '../../core/tools.js';
import type { Editor } from '../editor.js';

/** What a role works with during one dialogue. */
export interface Desk {
  task: Task;
  target: Target;
  effects: Effects;
  editor: Editor;
  /** Null where no command may be run. */
  shell: Shell | null;
  /** The files whose whole text the model has before it. */
  seen: Set<string>;
  /** What the customer has told this role, which every later one must hear. */
  answers: string[];
}

export interface Use extends Desk {
  key: string;
  signal: AbortSignal;
  call: ToolCall;
  /** The key of the reply that made the call. */
  reply: string;
  /** The model can be shown images. */
  sees: boolean;
}

export type Said = Pick<ToolOutcome, 'text'> & Partial<Omit<ToolOutcome, 'text' | 'snapshot' | 'refused'>>;

export interface Tool<Input = never> {
  name: string;
  description: string;
  input: z.ZodType<Input> | z.ZodObject;
  /** Whether it is offered at all. */
  available?(desk: Desk, files: Files): boolean;
  subject(input: Input): string;
  use(input: Input, use: Use): Promise<Said>;
}

export function defineTool<Input>(tool: Tool<Input> & { input: z.ZodType<Input> }): Tool {
  return tool as Tool;
}

export function failure(text: string): Said {
  return { text, failed: true };
}
