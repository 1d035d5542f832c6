import { SurefootError } from '../core/error.js';
import type { GateMode } from '../core/lookup.js';
import { unknownName } from '../core/schema.js';
import type { Step } from '../steps/step.js';
import { estimatorNames } from '../uncertainty/estimators.js';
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
  const estimator = estimatorNames.find((name) => name === (settings.estimator ?? chain.gate.estimator));
  if (!estimator) throw new SurefootError('usage', unknownName('estimator', settings.estimator ?? '', estimatorNames));
  const gate = { ...chain.gate, mode: settings.gate ?? chain.gate.mode, estimator };
  return { ...chain, gate, phases: prune(chain.phases) };
}
