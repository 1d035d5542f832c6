import type { Recorded, StepStatus } from '../../../core/events.js';
import { isWithin, readKey } from '../../../core/key.js';
import { duration, mark, plural, stepMarks } from './format.js';
import { oneLine, type Style } from './style.js';

export interface StepRow {
  key: string;
  kind: string;
  name: string;
  /** Who talks in it. */
  roles: string;
  /** How many steps hold it. */
  depth: number;
  status: StepStatus | 'unfinished';
  detail: string;
  ms: number;
  tokens: number;
}

/** The steps of a run, in the order in which they began. */
export type Timeline = Map<string, StepRow>;

export const phaseOf = (key: string): string => oneLine(readKey(key).phase);

/** Folds one event in. `sinceMs` is the time since the one before. */
export function advance(timeline: Timeline, event: Recorded, sinceMs: number): void {
  const open = [...timeline.values()].filter((row) => row.status === 'unfinished');
  // The time between a stop and a resume is nobody's.
  if (event.type === 'run.resumed') return;
  for (const row of open) row.ms += sinceMs;
  if (!('key' in event)) return;
  const holders = open.filter((row) => isWithin(event.key, row.key));
  const own = timeline.get(event.key);
  if (event.type === 'step.started' && !own) {
    const { key, kind, name, instructor, assistant } = event;
    const roles = [instructor, assistant].filter(Boolean).join(' → ');
    timeline.set(key, {
      key,
      kind,
      name,
      roles,
      depth: holders.length,
      status: 'unfinished',
      detail: '',
      ms: 0,
      tokens: 0,
    });
  } else if (event.type === 'step.finished' && own) {
    Object.assign(own, { status: event.status, detail: event.detail });
  } else if (event.type === 'ask') {
    const { promptTokens, completionTokens } = event.result.usage;
    for (const row of holders) row.tokens += promptTokens + completionTokens;
  }
}

export function stepLine(row: StepRow, style: Style): string {
  const sign = mark(row.status === 'unfinished' ? 'doubt' : stepMarks[row.status], style);
  const spent = row.status === 'skipped' ? [] : [duration(row.ms), row.tokens > 0 && plural(row.tokens, 'token')];
  const facts = [row.status !== 'done' && row.status, ...spent].filter(Boolean).join(', ');
  const detail = row.detail ? `: ${oneLine(row.detail)}` : '';
  return `${sign} ${oneLine(row.name)}${detail} ${style.dim(`(${facts})`)}`;
}

/** What a user should know of an event that is no step; otherwise null. */
export function remark(event: Recorded): string | null {
  switch (event.type) {
    case 'notice':
      return event.message;
    case 'ask.retried':
      return `${event.message} Trying again in ${duration(event.waitMs)}.`;
    case 'reply.rejected':
      return `A reply could not be used: ${event.problem}`;
    case 'test.withdrawn':
      return `The Tester withdrew "${event.title}": ${event.reason}`;
    case 'experience':
      return event.result && `Recalled experience ${event.result.id} (similarity ${event.result.similarity}).`;
    case 'context.fitted':
      return `The prompt was shortened to fit ${event.window} tokens: ${event.reductions.join('; ')}`;
    default:
      return null;
  }
}

export function timelineText(events: Recorded[], style: Style): string {
  const timeline: Timeline = new Map();
  for (const [index, event] of events.entries()) advance(timeline, event, event.at - (events[index - 1] ?? event).at);
  return [...timeline.values()]
    .flatMap((row, index, rows) => {
      const phase = phaseOf(row.key);
      const line = `${'  '.repeat(row.depth + 1)}${stepLine(row, style)}`;
      return phase === phaseOf(rows[index - 1]?.key ?? '') ? [line] : [style.bold(phase), line];
    })
    .join('\n');
}
