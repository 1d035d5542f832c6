import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { allSteps } from '../chain/context.js';
import { loadChain, shippedChains } from '../chain/load.js';
import type { Chain } from '../chain/schema.js';
import { SurefootError } from '../core/error.js';
import type { Recorded, RunEvent } from '../core/events.js';
import { hashValue } from '../core/hash.js';
import { didYouMean } from '../core/nearest.js';
import type { Blobs } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import { plainText } from '../core/text.js';
import { getJson, putJson } from '../journal/json.js';
import type { Store } from '../journal/store.js';
import type { Settings } from '../settings/settings.js';
import { readTarget } from '../spec/target.js';

export interface Job {
  run: string;
  task: Task;
  out: string;
  definition: Definition;
}

/** The event with which work on a job begins, or begins `again`. */
export async function startEvent(
  { task, out, definition }: Job,
  model: string,
  again: boolean,
  blobs: Blobs,
): Promise<RunEvent> {
  const start = { out, model, definition: await putJson(blobs, definition) };
  return again
    ? { type: 'run.resumed', ...start }
    : { type: 'run.started', task, chain: definition.chain.name, ...start };
}

const longestRequirement = 200_000;

export function createTask(requirement: string, { language, testCmd }: Settings): Task {
  if (typeof requirement !== 'string' || requirement.trim() === '') {
    throw new SurefootError('usage', 'The requirement is empty.', { hint: 'Say what the program should do.' });
  }
  if (requirement.length > longestRequirement) {
    const message = `The requirement has ${requirement.length} characters; the limit is ${longestRequirement}.`;
    throw new SurefootError('usage', message, { hint: 'Build the core first, from a shorter one.' });
  }
  const text = plainText(requirement);
  return { requirement: text, ...readTarget(text, language, testCmd), testCommand: testCmd };
}

const filler =
  /^(an?|the|that|which|to|for|of|in|i|me|my|and|please|write|make|build|create|program|script|main|py|js)$/;

/** How long a run may take to appear in the journal, as when its model is loaded first. */
const startingMs = 600_000;

/** A new folder named after the requirement's first words. It is made only on delivery, so the store holds the name till then. */
export async function defaultOut(requirement: string, cwd: string, run: string, store: Store): Promise<string> {
  const words = (
    requirement
      .slice(0, 400)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).filter((word) => !filler.test(word));
  const name = [...words.slice(0, 4).join('-')].slice(0, 40).join('') || 'project';
  for (let count = 1; ; count++) {
    const dir = resolve(cwd, count === 1 ? name : `${name}-${count}`);
    const claim = (): Promise<{ run: string; at: number } | null> => store.records.get('out', hashValue(dir));
    const earlier = await claim();
    const holder = earlier && (await store.summary(earlier.run).catch(() => null));
    const held = holder ? holder.status !== 'finished' : earlier && Date.now() - earlier.at < startingMs;
    if (held || existsSync(dir)) continue;
    await store.records.put('out', hashValue(dir), { run, at: Date.now() });
    if ((await claim())?.run === run) return dir;
  }
}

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
  const steps = allSteps(chain.phases.flatMap((phase) => phase.steps));
  const coders = steps.filter((step) => step.produces === 'code');
  return [...new Set([...coders, ...steps].flatMap((step) => [step.assistant ?? [], step.instructor ?? []].flat()))];
}
