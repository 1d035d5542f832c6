import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import { clip } from '../../agent/template.js';
import { SurefootError } from '../../core/error.js';
import type { RunResult } from '../../core/result.js';
import { stopOf } from '../../core/result.js';
import { isQualified } from '../../proof/commands.js';
import type { RunOptions } from '../../run/start/options.js';

export type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;
type Start = (options: RunOptions) => Promise<RunResult | null>;

export interface Calls {
  /** Does a run for one tool call. In the `background` it answers as soon as the run has an id. */
  run(start: Start, extra: Extra, background?: boolean): Promise<CallToolResult>;
  /** False unless this server is doing that run. */
  cancel(run: string): Promise<boolean>;
  /** Stops every run, resumably. */
  close(): Promise<void>;
}

/** Clients give up on a call that is silent for a minute, and one reply on a CPU takes longer. */
const heartbeatMs = 10_000;

export function createCalls(options: RunOptions): Calls {
  const active = new Set<{ run?: string; stop(): Promise<unknown> }>();

  function run(start: Start, extra: Extra, background = false): Promise<CallToolResult> {
    const controller = new AbortController();
    const abort = (): void => controller.abort(new SurefootError('interrupted', 'Cancelled by the client.'));
    extra.signal.addEventListener('abort', abort);
    if (extra.signal.aborted) abort();
    let progressToken = extra._meta?.progressToken;
    let [progress, message] = [0, 'Starting'];
    const tell = (): void => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      // A client that has gone is no reason to fail the run here: closing stops it.
      extra.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
    };
    const notices: string[] = [];
    const heartbeat = setInterval(tell, heartbeatMs);

    return new Promise<CallToolResult>((resolve) => {
      const entry = { run: undefined as string | undefined, stop: () => Promise.all([abort(), done]) };
      active.add(entry);
      const done: Promise<void> = start({
        ...options,
        signal: controller.signal,
        onEvent(event) {
          if (event.type === 'progress') message = event.label;
          if (event.type === 'notice' && !entry.run) notices.push(event.message);
          if (event.type !== 'step.started' && event.type !== 'notice') return;
          message = event.type === 'notice' ? event.message : event.key;
          tell();
        },
        onStart(id) {
          [entry.run, message] = [id, `Run ${id}`];
          tell();
          if (!background) return;
          progressToken = undefined;
          resolve(answer({ run: id, status: 'running', verdict: null }));
        },
      })
        .then((result) => (result ? described(result, result.status === 'stopped') : answer(nothing)), failure)
        .then(resolve)
        .finally(() => {
          clearInterval(heartbeat);
          active.delete(entry);
        });
    }).then((result) =>
      notices.length > 0 ? answer({ ...result.structuredContent, notices }, result.isError) : result,
    );
  }

  return {
    run,
    async cancel(id) {
      const entry = [...active].find((each) => each.run === id);
      await entry?.stop();
      return entry !== undefined;
    },
    async close() {
      await Promise.all([...active].map((entry) => entry.stop()));
    },
  };
}

const nothing = { run: null, verdict: null, findings: [], reason: 'There is nothing to review.' };

export function answer(value: Record<string, unknown>, isError = false): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value, isError };
}

export function failure(error: unknown): CallToolResult {
  return answer({ error: stopOf(error) }, true);
}

/** What an agent needs of a run. It all goes into its context, so hashes and the output of passing checks stay out. */
export function described(
  { run, status, verdict, out, usage, stop, report }: RunResult,
  isError = false,
): CallToolResult {
  const checks = report?.checks.map((check) => ({
    ...{ title: check.title, source: check.source, status: check.status },
    detail: check.status === 'pass' && !isQualified(check) ? undefined : clip(check.detail, 1500),
  }));
  const { reason, commands, change, review, parts, refused, summary, halted, questions, challenge, weakened } =
    report ?? {};
  const files = report && !change && !review && !report.judged ? Object.keys(report.snapshot) : undefined;
  const findings = review?.findings ?? report?.findings;
  const shown = {
    reason,
    halted,
    summary,
    files,
    judged: report?.judged,
    commands,
    change,
    checks,
    parts,
    untested: report?.untested,
    withdrawn: report?.withdrawn.map(({ title, reason }) => ({ title, reason })),
    assumptions: report?.spec?.assumptions,
    questions: questions?.map(({ text }) => text),
    challenge,
    weakened,
    refused,
    findings,
    unread: review?.unread,
  };
  return answer({ run, status, verdict, out, usage, stop, ...shown }, isError);
}
