import type { RunEvent } from './events.js';
import type { CheckRequest, Doubted, Evidence, PackageStatus } from './evidence.js';
import type { Hash } from './hash.js';
import type { CallOptions, Message, ModelProfile, ModelRequest, Reply } from './model.js';
import type { Blobs, Snapshot, Workspace } from './snapshot.js';
import type { Target } from './task.js';
import type { Shell, ToolOutcome, ToolUse } from './tools.js';

export interface Speaker {
  /** The role's name in the chain, which selects its model. */
  id: string;
  title: string;
}

export interface InstallRequest {
  target: Target;
  language: string;
  names: string[];
  /** The project whose manifests and lock files are to list them. Those that change come back as `files`. */
  snapshot?: Snapshot;
  /** The names are a generator's, and `files` is the project that it makes, with the `target` that this has. */
  scaffold?: boolean;
}

/** The only way in which a step reaches the world. Extensions add to it. */
export interface Effects extends CoreEffects {}

/** Each keyed call is recorded, and replayed on resume. */
export interface CoreEffects {
  ask(key: string, role: Speaker, request: Omit<ModelRequest, 'seed'>, options: CallOptions): Promise<Reply>;
  check(key: string, request: CheckRequest, signal: AbortSignal): Promise<Evidence>;
  /** Where in this code the model was least sure. None if it is unmeasured. */
  doubts(snapshot: Snapshot): Promise<Doubted[]>;
  /** Asks for consent, then installs. */
  install(
    key: string,
    request: InstallRequest,
    signal: AbortSignal,
  ): Promise<{ packages: PackageStatus[]; files: Snapshot; target?: Target }>;
  /** The snapshot with its files formatted as the project formats. It asks nobody, and is not recorded. */
  format(subject: Pick<CheckRequest, 'target' | 'snapshot' | 'packages'>, signal: AbortSignal): Promise<Snapshot>;
  /** Empty feedback is approval. The snapshot that comes back has the person's own edits. */
  consult(key: string, question: string, snapshot: Snapshot): Promise<{ feedback: string; snapshot: Snapshot }>;
  /** A role's own question. Null if nobody attends; the empty string leaves it to the role. */
  question(key: string, question: string, choices?: string[]): Promise<string | null>;
  /** A role's call of a tool. `asked` tells it from any other call under this key. */
  use(call: ToolUse, asked: Hash, signal: AbortSignal, perform: () => Promise<ToolOutcome>): Promise<ToolOutcome>;
  /** For tools alone, whose calls are recorded. Null where the user lets no model run commands. */
  openShell(signal: AbortSignal): Shell | null;
  emit(event: RunEvent): Promise<void>;
  profile(role: string): ModelProfile;
  count(role: string, messages: Message[], tools?: ModelRequest['tools']): Promise<number>;
  workspace: Workspace;
  blobs: Blobs;
}
