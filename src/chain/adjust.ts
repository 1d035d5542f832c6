import { SurefootError } from '../core/error.js';
import { unknownName } from '../core/schema.js';
import type { Settings } from '../settings/settings.js';
import { allSteps, type Step } from './context.js';
import { chainExtensions } from './registry.js';
import type { Chain } from './schema.js';

/** The chain as the settings want it, such as for an ablation. */
export function adjust(chain: Chain, settings: Partial<Settings>): Chain {
  const { effort = 'normal' } = settings;
  const level = effort === 'normal' ? undefined : chain.efforts?.[effort];
  const unheeded =
    effort === 'normal' || level ? [] : [`The chain "${chain.name}" has no ${effort} effort, so it runs as it is.`];
  const skip = [...(settings.skip ?? []), ...(level?.skip ?? [])];
  const times = new Map(Object.entries(level?.times ?? {}));
  const names = [...chain.phases, ...allSteps(chain.phases.flatMap((phase) => phase.steps))].map(({ name }) => name);
  const unknown = [...skip, ...times.keys()].find((name) => !names.includes(name));
  if (unknown) throw new SurefootError('usage', unknownName('step or phase', unknown, names));
  const prune = <Node extends { name: string; steps?: Step[] }>(nodes: Node[]): Node[] =>
    nodes
      .filter(({ name }) => !skip.includes(name))
      .map((node) => ('times' in node ? { ...node, times: times.get(node.name) ?? node.times } : node))
      .map((node) => (node.steps ? { ...node, steps: prune(node.steps) } : node));
  const team: Chain = Object.assign({ ...chain }, ...chainExtensions.map((one) => one.adjust?.(chain, settings)));
  return { ...team, remarks: [...chain.remarks, ...unheeded], phases: prune(chain.phases) };
}
