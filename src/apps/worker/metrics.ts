import type { Queue } from 'bullmq';
import type { Counter, Gauge, Registry } from 'prom-client';
import type { Recorded } from '../../core/events.js';
import { provided } from '../../core/on-demand.js';
import type { RunResult } from '../../core/result.js';

export interface Metrics {
  registry: Registry;
  observe(event: Recorded): void;
  /** A run that this worker finished or saw stop. */
  ended(result: Pick<RunResult, 'verdict' | 'stop'> & Partial<RunResult>): void;
  active: Gauge;
  stalls: Counter;
}

/** Counted from events as they are recorded, so that what a resumed run reuses is not counted twice. */
export function createMetrics(queue: Pick<Queue, 'getJobCounts'>, connected: () => boolean): Metrics {
  const { Counter, collectDefaultMetrics, exponentialBuckets, Gauge, Histogram, Registry } =
    provided<typeof import('prom-client')>('prom-client');
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const named = (name: string, help: string, labelNames: string[] = []) => ({
    name: `surefoot_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const verdicts = new Counter(named('runs_total', 'Runs that finished.', ['verdict']));
  const stops = new Counter(named('stops_total', 'Runs that stopped without a verdict.', ['kind']));
  const rounds = new Counter(named('rounds_total', 'Replies of a model in a dialogue.', ['model', 'role']));
  const tokens = new Counter(named('tokens_total', 'Tokens. Cached ones are also prompt tokens.', ['model', 'kind']));
  const cost = new Counter(named('cost_usd_total', 'The cost of calls whose price is known.', ['model']));
  const unpriced = new Counter(named('unpriced_calls_total', 'Calls whose price is unknown.', ['model']));
  const gates = new Counter(named('gate_total', 'Gate decisions. All but let-through are triggers.', ['outcome']));
  const retries = new Counter(named('call_retries_total', 'Calls that were tried again.'));
  const stalls = new Counter(named('stalls_total', 'Runs taken back from a dead or frozen worker.'));
  const active = new Gauge(named('active_runs', 'Runs in progress on this worker.'));
  const callSeconds = new Histogram({
    ...named('call_seconds', 'The time of a call, with its waits and retries.', ['model']),
    buckets: exponentialBuckets(0.25, 2, 12),
  });
  const runSeconds = new Histogram({
    ...named('run_seconds', "A finished run's time at work."),
    buckets: exponentialBuckets(1, 2, 14),
  });
  new Gauge({
    ...named('queue_jobs', 'Jobs in the queue. Every worker reports the same.', ['state']),
    async collect() {
      this.reset();
      if (!connected()) return;
      const counts = await queue.getJobCounts('waiting', 'active', 'delayed', 'failed');
      for (const [state, count] of Object.entries(counts)) this.set({ state }, count);
    },
  });
  // A series that begins at 1 shows no increase.
  for (const verdict of ['passed', 'unproven', 'failed']) verdicts.inc({ verdict }, 0);
  for (const outcome of ['let-through', 'nothing-found', 'kept-first', 'kept-second']) gates.inc({ outcome }, 0);

  return {
    registry,
    active,
    stalls,
    observe(event) {
      if (event.type === 'gate') gates.inc({ outcome: event.outcome });
      if (event.type === 'ask.retried') retries.inc();
      if (event.type !== 'ask') return;
      const { model, role, ms, result } = event;
      const { promptTokens, completionTokens, cachedTokens, costUsd } = result.usage;
      rounds.inc({ model, role });
      callSeconds.observe({ model }, ms / 1000);
      tokens.inc({ model, kind: 'prompt' }, promptTokens);
      tokens.inc({ model, kind: 'completion' }, completionTokens);
      tokens.inc({ model, kind: 'cached' }, cachedTokens);
      unpriced.inc({ model }, costUsd === null ? 1 : 0);
      if (costUsd !== null) cost.inc({ model }, costUsd);
    },
    ended({ verdict, stop, durationMs = 0 }) {
      if (stop) stops.inc({ kind: stop.kind });
      if (!verdict) return;
      verdicts.inc({ verdict });
      runSeconds.observe(durationMs / 1000);
    },
  };
}
