import type { RunEvent } from './events.js';
import type { CheckRequest, Evidence, PackageStatus } from './evidence.js';
import type { Experience, Passage, Query, Recollection } from './lookup.js';
import type { CallOptions, Message, ModelProfile, ModelRequest, Reply } from './model.js';
import type { Snapshot, Workspace } from './snapshot.js';

export interface Speaker {
  /** The role's name in the chain, which selects its model. */
  id: string;
  title: string;
}

export interface Picture {
  description: string;
  width: number;
  height: number;
}

/** The only way in which a step reaches the world. Each keyed call is recorded, and replayed on resume. */
export interface Effects {
  ask(key: string, role: Speaker, request: Omit<ModelRequest, 'seed'>, options: CallOptions): Promise<Reply>;
  check(key: string, request: CheckRequest, signal: AbortSignal): Promise<Evidence>;
  /** Asks for consent, then installs. */
  install(key: string, language: string, packages: string[], signal: AbortSignal): Promise<PackageStatus[]>;
  lookUp(
    key: string,
    query: Query,
    limits: { packages: PackageStatus[]; maxChars: number },
    signal: AbortSignal,
  ): Promise<Passage[]>;
  /** The nearest experience that this role's model has room for. Null if there is none, or it is switched off. */
  experience(key: string, role: string, wanted: Recollection, signal: AbortSignal): Promise<Experience | null>;
  /** The gate's threshold for this role's model. */
  threshold(role: string, estimator: string, subtask: string): number;
  /** A PNG from the image service. Null if none is set, or it refuses the picture. */
  draw(key: string, picture: Picture, signal: AbortSignal): Promise<Uint8Array | null>;
  /** Empty feedback is approval. The snapshot that comes back has the person's own edits. */
  consult(key: string, question: string, snapshot: Snapshot): Promise<{ feedback: string; snapshot: Snapshot }>;
  emit(event: RunEvent): Promise<void>;
  profile(role: string): ModelProfile;
  count(role: string, messages: Message[]): Promise<number>;
  workspace: Workspace;
}
