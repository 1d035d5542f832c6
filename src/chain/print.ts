import { stringify } from 'yaml';
import type { Step } from './context.js';
import type { Chain } from './schema.js';

/** One file that needs no other, and loads as the same chain. */
export function toYaml(chain: Chain): string {
  const omitEmptyLists = (_key: unknown, value: unknown): unknown =>
    Array.isArray(value) && value.length === 0 ? undefined : value;
  return stringify(chain, omitEmptyLists, { aliasDuplicateObjects: false, lineWidth: 0 }).trimEnd();
}

/** The phases and steps, a line each. */
export function outline(chain: Chain): string {
  const linesOf = (step: Step, indent: string): string[] => {
    const cast = [step.instructor, step.assistant].filter(Boolean).join(' → ');
    const loop = step.steps ? `up to ${step.times}${listed(' until', step.until ?? [], 'or')}` : '';
    const conditions = listed(', when', step.when, 'and') + listed(', unless', step.unless, 'or');
    const inner = (step.steps ?? []).flatMap((child) => linesOf(child, `${indent}  `));
    return [`${indent}${step.name}: ${[step.kind, cast, loop].filter(Boolean).join(' ')}${conditions}`, ...inner];
  };
  const phases = chain.phases.flatMap(({ name, steps }) => [name, ...steps.flatMap((step) => linesOf(step, '  '))]);
  return [`${chain.name}  ${chain.description}`.trim(), '', ...phases].join('\n');
}

function listed(word: string, conditions: string[], joint: string): string {
  return conditions.length > 0 ? `${word} ${conditions.join(` ${joint} `)}` : '';
}
