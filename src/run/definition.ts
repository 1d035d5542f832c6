import { loadChain, shippedChains } from '../chain/load.js';
import { allSteps, type Chain } from '../chain/schema.js';
import { SurefootError } from '../core/error.js';
import type { Recorded } from '../core/events.js';
import { didYouMean } from '../core/nearest.js';
import type { Blobs } from '../core/snapshot.js';
import { getJson } from '../journal/json.js';
import type { Settings } from '../settings/settings.js';

/** What a run stores so that it can be resumed anywhere: its resolved chain and settings. */
export interface Definition {
  chain: Chain;
  settings: Settings;
}

export function definitionOf(blobs: Blobs, events: Recorded[]): Promise<Definition> {
  const latest = events.findLast((event) => 'definition' in event);
  if (!latest) throw new SurefootError('usage', 'The run has no record of its start.');
  return getJson<Definition>(blobs, latest.definition);
}

/** The roles that speak in this chain, the writer of the code first. */
export function speakingRoles({ chain, settings }: Definition): string[] {
  const known = Object.keys(chain.roles);
  // One settings file serves every command, so it may name a role of another shipped chain.
  const isShipped = (role: string): boolean => shippedChains().some((name) => role in loadChain(name, '/').roles);
  const unknown = Object.keys(settings.roles).find((role) => !known.includes(role) && !isShipped(role));
  if (unknown) {
    throw new SurefootError('usage', `A model is set for the role "${unknown}", which the chain does not have.`, {
      hint: didYouMean(unknown, known),
    });
  }
  const steps = allSteps(chain.phases.flatMap((phase) => phase.steps)).filter((step) => 'assistant' in step);
  const coders = steps.filter((step) => step.kind === 'write' && step.produces === 'code');
  return [...new Set([...coders, ...steps].flatMap((step) => [step.assistant, step.instructor ?? step.assistant]))];
}
