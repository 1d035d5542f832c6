import { SurefootError } from '../core/error.js';
import type { GateMode } from '../core/lookup.js';
import { unknownName } from '../core/schema.js';
import type { Step } from '../steps/step.js';
import { allSteps, type Chain } from './schema.js';

/** The chain as the settings want it, such as for an ablation. */
export function adjust(chain: Chain, settings: { skip?: string[]; gate?: GateMode; estimator?: string }): Chain {
  const { skip = [] } = settings;
  const names = [...chain.phases, ...allSteps(chain.phases.flatMap((phase) => phase.steps))].map(({ name }) => name);
  const unknown = skip.find((name) => !names.includes(name));
  if (unknown) throw new SurefootError('usage', unknownName('step or phase', unknown, names));
  const prune = <Node extends { name: string; steps?: Step[] }>(nodes: Node[]): Node[] =>
    nodes
      .filter(({ name }) => !skip.includes(name))
      .map((node) => (node.steps ? { ...node, steps: prune(node.steps) } : node));
  return { ...chain, phases: prune(chain.phases) };
}
