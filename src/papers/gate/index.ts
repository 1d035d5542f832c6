import { z } from 'zod';
import { defaultEstimator } from '../../confidence/estimators.js';
import type { PackageStatus } from '../../core/evidence.js';
import { oneOf, strict } from '../../core/schema.js';
import { once } from '../../run/effects/recorder.js';
import type { Extension, Opened, Opening } from '../../run/extension.js';
import { baseUrl, choice, text } from '../../settings/schema.js';
import { estimatorNamed, findEstimator, unknownEstimator } from './estimator-names.js';
import type { GateMode } from './events.js';
import { gateModes, type Passage, type Query } from './events.js';
import { gated } from './gate.js';
import { lookup } from './lookup-tool.js';
import type { Source } from './retrieval/source.js';

declare module '../../settings/schema.js' {
  interface AddedSettings {
    /** Overrides the mode that the chain gives its gate. */
    gate?: GateMode;
    estimator?: string;
    /** A folder of the user's documents for the gate to look in. */
    docs?: string;
    /** The web search that the gate may use. Queries leave the machine, so there is no default. */
    web?: 'searxng' | 'brave' | 'tavily';
    searchUrl?: string;
    webRecord?: string;
    webReplay?: string;
  }
}

declare module '../../settings/settings.js' {
  interface Settings {
    /** Set by evaluations: the gate's thresholds by subtask, in place of any profile's. */
    thresholds?: Record<string, number>;
  }
}

declare module '../../core/effects.js' {
  interface Effects {
    lookUp(
      key: string,
      query: Query,
      limits: { packages: PackageStatus[]; maxChars: number },
      signal: AbortSignal,
    ): Promise<Passage[]>;
    /** The gate's threshold for this role's model. */
    threshold(role: string, estimator: string, subtask: string): number;
  }
}

declare module '../../chain/context.js' {
  interface Team {
    gate: z.infer<typeof gateSchema>;
  }
  interface Step {
    gate?: boolean;
  }
}

declare module '../../chain/state.js' {
  interface State {
    /** The characters of reference material that each phase has used. */
    retrieved?: Record<string, number>;
  }
}

declare module '../../run/extension.js' {
  interface Opening {
    /** More places to look in, from the extensions that opened earlier. */
    sources?: Source[];
  }
}

/** How a chain's gated steps are gated. */
const gateSchema = strict({
  mode: oneOf('gate mode', gateModes).default('calibrated'),
  /** The gate stays off until the user gives it documents or the web, or sets its mode. */
  needsSource: z.boolean().default(false),
  estimator: z
    .string()
    .refine(findEstimator, { error: ({ input }) => unknownEstimator(String(input)) })
    .default(defaultEstimator),
  /** Which of two replies goes on: the one with the better evidence, or the second, as published. */
  keep: oneOf('choice', ['evidence', 'second']).default('evidence'),
  /** The characters of reference material that one phase may use. */
  budget: z.int().min(0).default(4000),
  /** How often the mode `random` fires. */
  rate: z.number().min(0).max(1).default(0.1),
});

export const gate: Extension = {
  settings: {
    gate: { schema: choice(...gateModes), isHarmless: true },
    estimator: { schema: text, isHarmless: true },
    docs: { schema: text, isPath: true },
    web: { schema: choice('searxng', 'brave', 'tavily') },
    searchUrl: { schema: baseUrl },
    webRecord: { schema: text, isPath: true },
    webReplay: { schema: text, isPath: true },
  },
  chainFields: { gate: gateSchema.prefault({}) },
  dialogueFields: { gate: z.boolean().default(false) },
  problems: ({ gate, kind, produces }) =>
    gate && kind !== 'discuss' && produces !== 'code' ? ['Only a discussion or code can be gated.'] : [],
  adjust({ gate }, settings) {
    const isIdle = gate.needsSource && !settings.docs && !settings.web && !settings.webReplay;
    const { gate: mode = isIdle ? 'never' : gate.mode, estimator = gate.estimator } = settings;
    return { estimator: estimatorNamed(estimator), gate: { ...gate, mode, estimator } };
  },
  aroundAttempt: gated,
  tools: [lookup],
  open,
};

async function open({ settings, chain, store, host, sandbox, cacheDir, sources }: Opening): Promise<Opened> {
  const { pinnedThresholds, thresholdsFor } = await import('./calibration/profiles.js');
  const { createRetriever } = await import('./retrieval/index.js');
  const thresholds = settings.thresholds
    ? pinnedThresholds(settings.thresholds)
    : await thresholdsFor(store, { chain: chain.name });
  // Sources that failed, until the next look-up reports them.
  const notices: string[] = [];
  const onNotice = (message: string): void => void notices.push(message);
  const retriever = createRetriever({ ...settings, extra: sources, sandbox, cacheDir, env: host.env, onNotice });
  return {
    close: retriever.close,
    effects: (recorder, modelFor) => ({
      threshold: (role, estimator, subtask) => thresholds(modelFor(role).profile.spec, estimator, subtask).threshold,
      lookUp: (key, query, limits, signal) =>
        once(recorder, { type: 'lookup', key, query }, [query, limits], signal, async () => {
          const passages = await retriever.lookUp(query, { ...limits, signal });
          for (const message of notices.splice(0)) await recorder.emit({ type: 'notice', key: 'lookup', message });
          return passages;
        }),
    }),
  };
}
