import type { ModelProfile } from '../core/model.js';

export interface ModelSettings {
  /** Absent: the default local model. */
  model?: string;
  baseUrl?: string;
  /** Overrides what is known or found out about the model. */
  profile?: Partial<Pick<ModelProfile, 'window' | 'outputLimit' | 'editFormat' | 'strength'>>;
}

/** Resolved settings. They are stored with the run, so they never hold a key. */
export interface Settings extends ModelSettings {
  /** A model for each role, by the role's name in the chain. */
  roles: Record<string, ModelSettings>;
  chain: string;
  language?: string;
  testCmd?: string;
  sandbox: 'auto' | 'none';
  install: boolean;
  strict: boolean;
  seed: number;
  maxCost?: number;
  maxTokens?: number;
  maxTimeMs?: number;
}
