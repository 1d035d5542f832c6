import { z } from 'zod';
import { type Phrases, phraseNames } from '../agent/dialogue.js';
import { oneOf, strict, unknownName } from '../core/schema.js';
import type { Step, Team } from './context.js';
import { name, temperature } from './fields.js';
import { chainExtensions, stepKinds } from './registry.js';
import './steps/index.js';

export const chainFormat = 1;

const phrases = strict(
  Object.fromEntries(phraseNames.map((key) => [key, z.string()])) as Record<keyof Phrases, z.ZodString>,
);

const effort = strict({
  skip: z.array(name).default([]),
  /** For the `repeat` and `sample` steps of these names. */
  times: z.record(name, z.int().min(1).max(100)).default({}),
});

const chainFields = {
  format: z
    .literal(chainFormat, `This release reads chains of format ${chainFormat}. A newer format needs a newer Surefoot.`)
    .default(chainFormat),
  name: z.string().min(1),
  description: z.string().default(''),
  /** Which candidate the user gets. `latest` is the last code, even if it is worse. */
  deliver: oneOf('choice', ['best', 'latest']).default('best'),
  temperature: temperature.default(0.2),
  /** It works on existing code, so `build` needs `--path`. */
  incremental: z.boolean().default(false),
  /** What a user of this chain should know. Each run says so at its start. */
  remarks: z.array(z.string()).default([]),
  /** What `--effort` changes. `normal` is the chain as it stands. */
  efforts: strict({ low: effort.optional(), high: effort.optional() }).optional(),
  /** These three default to chains/prompts/team.yaml. Each role and each phrase can be replaced alone. */
  constraints: z.string(),
  roles: z.record(name, strict({ title: z.string().min(1), prompt: z.string() })),
  phrases,
};

/** A chain with its defaults and every prompt file filled in. A run stores it, so it resumes without the files. */
export interface Chain extends Omit<z.infer<z.ZodObject<typeof chainFields>>, keyof Team>, Team {
  phases: { name: string; steps: Step[] }[];
}

/** The format, with all that is registered by now. */
export function chainSchema(): z.ZodType<Chain> {
  const added = (place: 'chainFields' | 'dialogueFields'): z.ZodRawShape =>
    Object.assign({}, ...chainExtensions.map((extension) => extension[place]));
  const steps: z.ZodType = z.lazy(() => z.preprocess(withNames, z.array(step).min(1)));
  const kinds = [...stepKinds.values()].map(({ schema: { shape }, holdsSteps }) =>
    strict({ ...shape, ...('assistant' in shape && added('dialogueFields')), ...(holdsSteps && { steps }) }),
  );
  const step = z.discriminatedUnion('kind', kinds as [(typeof kinds)[number]], {
    error: ({ input }) => unknownName('step kind', String(Object(input).kind ?? ''), [...stepKinds.keys()]),
  });
  const whole: z.ZodType = strict({
    ...chainFields,
    ...added('chainFields'),
    phases: z.array(strict({ name, steps })).min(1),
  });
  return whole as z.ZodType<Chain>;
}

/** A step with no name takes its kind, with a number from the second on. */
function withNames(steps: unknown): unknown {
  if (!Array.isArray(steps)) return steps;
  const seen = new Map<string, number>();
  return steps.map((step: Record<string, unknown> | null) => {
    if (typeof step?.kind !== 'string' || step.name !== undefined) return step;
    const count = (seen.get(step.kind) ?? 0) + 1;
    seen.set(step.kind, count);
    return { ...step, name: count === 1 ? step.kind : `${step.kind}-${count}` };
  });
}

/** The chain's first round of checks and nothing else, for a run that calls no model. */
export function checksAlone(chain: Chain): Chain {
  const steps = chain.phases.flatMap((phase) => phase.steps).filter(({ kind }) => kind === 'check');
  return { ...chain, phases: [{ name: 'checking', steps: steps.slice(0, 1) }] };
}
