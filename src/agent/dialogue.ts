import type { Effects, Speaker } from '../core/effects.js';
import type { MessagePart } from '../core/model.js';
import type { Files } from '../core/snapshot.js';
import type { StoredImage } from '../core/tools.js';
import type { Variables } from './template.js';
import type { Desk, Tool } from './tools/tool.js';

export interface Role extends Speaker {
  prompt: string;
}

/** The words that frame every dialogue. A chain may replace any of them. */
export const phraseNames = [
  'inception',
  'opening',
  'briefing',
  'instruct',
  'decide',
  'deliver',
  'judge',
  'clarify',
  'retry',
  'reflect',
  'compress',
  'sketch',
] as const;
export type Phrases = Record<(typeof phraseNames)[number], string>;

/** What the parties know beyond their own talk. Whatever is not in `fixed` may be shortened to fit the window. */
export interface Memory {
  fixed: Variables;
  /** Long-term memory: the solution of each earlier subtask, never its dialogue. */
  notes: Readonly<Record<string, string>>;
  /** Check output, findings and the like. */
  reports: Readonly<Record<string, string>>;
  files: Files;
  /** The files that matter most, first, each with the line that matters. */
  focus: { path: string; line?: number }[];
  /** Every file in focus is there to be read, as in a review, so all else is shortened before any of them. */
  readsAll?: boolean;
  /** The maintainers' instruction files that the report `guidance` quotes. */
  guides?: string[];
}

export interface Dialogue {
  key: string;
  effects: Effects;
  signal: AbortSignal;
  phrases: Phrases;
  /** Null where one agent works alone. */
  instructor: Role | null;
  assistant: Role;
  /** The template of the instructor's first message. */
  prompt: string;
  /** The phrase that tells the assistant how to answer and how to end. */
  protocol: 'decide' | 'deliver' | 'judge';
  memory: Memory;
  rounds: number;
  /** How often an unusable reply is asked for again. */
  retries: number;
  timeoutMs: number;
  /** Communicative dehallucination: the assistant may ask for specifics before it answers. */
  clarify: boolean;
  temperature: number;
  /** The room that the prompt must leave for the reply. */
  replyTokens: number;
  /** Given where the assistant writes or reviews code. */
  craft?: { work: 'write' | 'review'; language: string };
  /** A worked example for the party's prompt, or the empty string. */
  example?(dialogue: Dialogue, party: Party, role: Role, key: string): Promise<string>;
  /** Absent where the role works without tools. */
  toolbox?: Toolbox;
  /** Shown with the first message, to a model that sees. */
  images?: StoredImage[];
  prefill?: string;
  enough?: (text: string) => boolean;
}

export type Party = 'instructor' | 'assistant';

/** Short-term memory is the list of these, after the opening instruction. */
export interface Turn {
  party: Party;
  text: string;
  /** The assistant's thinking and calls, or the results that answer them. */
  parts?: MessagePart[];
  compacted?: boolean;
}

/** The tools of one dialogue, and what has been tried with them. */
export interface Toolbox {
  tools: Tool[];
  desk: Desk;
  /** How many replies the role may spend on calls. */
  mostTurns: number;
  /** Each call, with the project as it was then. */
  tried: Set<string>;
}

/** The tools that the assistant is offered now. A model can turn out to be unable to use them. */
export function toolsOf({ toolbox, effects, assistant }: Dialogue): Tool[] {
  return toolbox && effects.profile(assistant.id).tools ? toolbox.tools : [];
}
