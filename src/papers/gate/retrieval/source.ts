import type { PackageStatus } from '../../../core/evidence.js';
import type { Passage, Query } from '../events.js';

export interface SearchOptions {
  /** The third-party packages of the code in question. */
  packages: PackageStatus[];
  signal: AbortSignal;
}

export interface Source {
  /** For the notice when it fails, such as `the installed libraries`. */
  name: string;
  /** Short passages, best first. It may throw. */
  search(query: Query, options: SearchOptions): Promise<Passage[]>;
  close?(): Promise<void>;
}
