import type { Recorded } from '../core/events.js';
import type { ModelProfile } from '../core/model.js';
import type { Records } from '../journal/store.js';
import type { ModelSettings } from '../settings/settings.js';

/** For each of a model's latest runs as a capable one, whether it coped: with the team's formats, and with tools. */
interface Fitness {
  formats: boolean[];
  tools: boolean[];
}

const kind = 'fitness';
/** So many bad runs in a row are no accident. */
const streak = 3;

const failsAt = (coped: boolean[] = []): boolean => coped.length === streak && !coped.includes(true);

/** Lowers a profile to what earlier runs have shown, unless the user has set it. Gives what the user should hear. */
export async function applyFitness(
  profile: ModelProfile,
  { profile: set }: ModelSettings,
  records: Records,
): Promise<string | null> {
  const known = await records.get<Fitness>(kind, profile.spec);
  const learned = `In its last ${streak} runs`;
  if (profile.strength === 'capable' && !set?.strength && failsAt(known?.formats)) {
    Object.assign(profile, { strength: 'weak', tools: set?.tools ?? false, editFormat: set?.editFormat ?? 'whole' });
    return `${learned} most replies of ${profile.spec} could not be used, so it is treated as weak. Set "strength" to decide yourself.`;
  }
  if (!profile.tools || set?.tools || !failsAt(known?.tools)) return null;
  profile.tools = false;
  return `${learned} ${profile.spec} could not use tools, so it works in text. Set "tools" to decide yourself.`;
}

/** Notes how a model did in a finished run. `began` is its profile at the start, and `profile` what became of it. */
export async function noteFitness(
  began: ModelProfile,
  profile: ModelProfile,
  events: Recorded[],
  records: Records,
): Promise<void> {
  const asked = new Set(
    events.flatMap((event) => (event.type === 'ask' && event.model === began.spec ? event.key : [])),
  );
  if (began.strength === 'weak' || asked.size === 0) return;
  const rejected = events.filter((event) => event.type === 'reply.rejected' && asked.has(event.key)).length;
  const { formats = [], tools = [] } = (await records.get<Fitness>(kind, began.spec)) ?? {};
  await records.put(kind, began.spec, {
    formats: [...formats, rejected * 2 <= asked.size].slice(-streak),
    tools: began.tools ? [...tools, profile.tools].slice(-streak) : tools,
  } satisfies Fitness);
}
