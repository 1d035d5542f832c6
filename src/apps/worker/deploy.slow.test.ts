import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { lacks, program, startPrometheus, until } from '../../../test/support/services.js';
import { startCluster } from '../../../test/support/services-cluster.js';

const read = (name: string): string => readFileSync(`deploy/${name}`, 'utf8');

test.skipIf(lacks('redis-server', 'initdb', 'prometheus'))(
  'Prometheus has data for each query of the dashboard',
  async () => {
    const cluster = await startCluster({ calls: 2 });
    onTestFinished(cluster.stop);
    const worker = await cluster.startWorker();
    const [{ job_name }] = parse(read('prometheus.yml')).scrape_configs;
    const scrape = { job_name, static_configs: [{ targets: [new URL(worker.url).host] }] };
    const prometheus = await startPrometheus(
      stringify({ global: { scrape_interval: '1s' }, scrape_configs: [scrape] }),
    );
    onTestFinished(prometheus.stop);
    async function values(query: string): Promise<number[]> {
      const response = await fetch(`${prometheus.url}/api/v1/query?${new URLSearchParams({ query })}`);
      const { data } = (await response.json()) as { data: { result: { value: [number, string] }[] } };
      return data.result.map(({ value }) => Number(value[1]));
    }

    // A rate needs a scrape before the change and one after it.
    for (const count of [1, 2]) {
      await cluster.submit(`run${count}`, { settings: { gate: 'always' } });
      await until(async () => expect(await values('sum(surefoot_runs_total)')).toEqual([count]));
    }
    await cluster.submit('stopped', { settings: { maxTokens: 1 } });
    expect(await values('sum(surefoot_rounds_total)')).toEqual([cluster.calls.length]);
    expect(await values('sum(surefoot_gate_total{outcome!="let-through"})')).toEqual([2]);

    const { panels } = JSON.parse(read('grafana/dashboard.json')) as { panels: { targets: { expr: string }[] }[] };
    const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replace('$__rate_interval', '5m')));
    expect(queries.length).toBeGreaterThan(10);
    for (const query of queries)
      await until(async () => expect((await values(query)).some(Number.isFinite), query).toBe(true));
  },
);

test.skipIf(lacks('promtool'))("Prometheus's configuration is valid", async () => {
  expect((await execa(program('promtool'), ['check', 'config', 'deploy/prometheus.yml'])).stdout).toContain('SUCCESS');
});

test.skipIf(lacks('docker-compose'))('the compose file is valid, and has no default password', async () => {
  const config = (env: Record<string, string>) =>
    execa(program('docker-compose'), '-f deploy/compose.yaml --env-file /dev/null config'.split(' '), {
      env,
      extendEnv: false,
    });
  const secrets = { REDIS_PASSWORD: 'a', POSTGRES_PASSWORD: 'b', S3_SECRET: 'c', GRAFANA_PASSWORD: 'd' };
  const env = { ...secrets, SUREFOOT_MODEL: 'openai:x' };
  const keys = { OPENAI_API_KEY: 'e', ANTHROPIC_API_KEY: 'f', OPENROUTER_API_KEY: 'g', OLLAMA_API_KEY: 'h' };
  const { worker } = parse((await config({ ...env, ...keys })).stdout).services;
  expect(worker.security_opt).toContain('systempaths=unconfined');
  expect(worker.environment).toMatchObject(keys);
  for (const name of Object.keys(secrets)) await expect(config({ ...env, [name]: '' })).rejects.toThrow(name);
});
