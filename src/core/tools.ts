import type { PackageStatus } from './evidence.js';
import type { Hash } from './hash.js';
import type { ImagePart } from './model.js';
import type { Origin, Snapshot } from './snapshot.js';
import type { Target } from './task.js';

export interface StoredImage {
  mediaType: ImagePart['mediaType'];
  hash: Hash;
}

/** A call as people see it. */
export interface ToolUse {
  key: string;
  role: string;
  name: string;
  /** The path, the command or the like, in one line. */
  subject: string;
}

/** What came of a call: all that a resumed run needs in order to go on without making it again. */
export interface ToolOutcome {
  /** What the model is told. */
  text: string;
  failed: boolean;
  images: StoredImage[];
  /** The project after the call, and the guard's refusals that still stand. */
  snapshot: Snapshot;
  refused: [path: string, reason: string][];
  /** The files that the model has now seen whole. */
  seen?: string[];
  origins?: Origin[];
  /** The role can go no further without a person, and nobody attends. */
  halts?: boolean;
  /** A question with the person's answer. */
  answer?: string;
}

/** Why a run ended early, in the words of the role that could not go on. */
export interface Halt {
  role: string;
  text: string;
}

export interface BrowserAction {
  do: 'click' | 'fill' | 'press' | 'hold' | 'select' | 'drag' | 'wait' | 'goto' | 'evaluate';
  target?: string;
  value?: string;
}

export interface Visit {
  /** An address in the box, or a page's path in the project. Absent: the program's own page or window. */
  url?: string;
  actions: BrowserAction[];
  width?: number;
}

/** The project as a box is to hold it. */
export interface Setting {
  target: Target;
  snapshot: Snapshot;
  packages: PackageStatus[];
}

export interface Ran {
  /** Null where a signal or a limit ended it. */
  code: number | null;
  output: string;
  /** The project as the command left it, for the guard to judge. */
  proposed: Snapshot;
  /** What else the model should know, such as changes that cannot be kept. */
  remarks: string[];
}

/** One box for the length of a dialogue, opened when it is first used. Each use first brings it to the given snapshot. */
export interface Shell {
  run(setting: Setting, command: string, timeMs: number): Promise<Ran>;
  browse(setting: Setting, visit: Visit): Promise<{ text: string; failed: boolean; png: Uint8Array | null }>;
  close(): Promise<void>;
}
