import { estimatorNames } from '../confidence/estimators.js';
import { SurefootError } from '../core/error.js';
import type { GateMode } from '../core/lookup.js';
import { unknownName } from '../core/schema.js';
import { allSteps, type Chain } from './schema.js';
import type { Step } from './steps/step.js';

interface Adjustments {
  skip?: string[];
  effort?: 'low' | 'normal' | 'high';
  gate?: GateMode;
  estimator?: string;
}

/** The chain as the settings want it, such as for an ablation. */
export function adjust(chain: Chain, settings: Adjustments): Chain {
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
  const estimator = estimatorNames.find((name) => name === (settings.estimator ?? chain.gate.estimator));
  if (!estimator) throw new SurefootError('usage', unknownName('estimator', settings.estimator ?? '', estimatorNames));
  const gate = { ...chain.gate, mode: settings.gate ?? chain.gate.mode, estimator };
  return { ...chain, gate, remarks: [...chain.remarks, ...unheeded], phases: prune(chain.phases) };
}
