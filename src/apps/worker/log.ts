import type { Writable } from 'node:stream';
import type { Logger } from 'pino';
import type { Recorded } from '../../core/events.js';
import { provided } from '../../core/on-demand.js';

/** JSON lines. Nothing logs a secret on purpose; this also covers what a library or a server might quote. */
export function createLog(stream: Writable, env: NodeJS.ProcessEnv): Logger {
  const { pino } = provided<{ pino: typeof import('pino').pino }>('pino');
  const secrets = secretsOf(env).map((secret) => JSON.stringify(secret).slice(1, -1));
  const streamWrite = (line: string): string =>
    secrets.reduce((text, secret) => text.replaceAll(secret, '[hidden]'), line);
  return pino(
    { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) }, hooks: { streamWrite } },
    stream,
  );
}

/** Hiding a very short one would garble the log, and so give it away. */
function secretsOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env)
    .flatMap(([name, value = '']) => {
      if (/^SUREFOOT_(QUEUE|DATABASE|BLOB|WEBHOOK)_URL$/.test(name)) {
        return URL.canParse(value) ? [value, new URL(value).password] : [value];
      }
      return /(KEY|SECRET|TOKEN|PASSWORD)$/.test(name) ? [value.trim()] : [];
    })
    .filter((secret) => secret.length >= 10);
}

/** Ids and counts only: prompts, replies and code stay in the journal. */
export function logEvent(log: Logger, event: Recorded): void {
  const place = { seq: event.seq, step: 'key' in event ? event.key : undefined };
  switch (event.type) {
    case 'run.resumed':
      log.info({ ...place, model: event.model }, 'run taken');
      break;
    case 'step.finished':
      log.info({ ...place, status: event.status }, 'step finished');
      break;
    case 'ask':
      log.info({ ...place, model: event.model, ms: event.ms, ...event.result.usage }, 'call answered');
      break;
    case 'ask.retried':
      log.warn({ ...place, reason: event.message, waitMs: event.waitMs }, 'call retried');
      break;
    case 'run.finished':
      log.info({ ...place, verdict: event.report.verdict }, 'run finished');
      break;
  }
}
