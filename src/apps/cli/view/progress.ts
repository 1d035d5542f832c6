import { createLogUpdate } from 'log-update';
import type { Recorded, StreamedText } from '../../../core/events.js';
import { isWithin } from '../../../core/key.js';
import type { Progress } from '../../../core/model.js';
import type { Output } from '../command.js';
import { fit, mark } from './format.js';
import { type Bar, barAmount, liveText } from './live.js';
import { isTerminal, oneLine, styleFor } from './style.js';
import { advance, phaseOf, remark, stepLine, type Timeline } from './timeline.js';

interface ProgressView {
  show(event: Recorded | StreamedText | Progress): void;
  /** Clears the view while something else has the terminal. */
  aside<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): void;
}

const frameMs = 100;
const tailChars = 2000;

/** Lines that stay, for each step and remark; on a terminal, a live view under them. */
export function watchProgress(stream: Output, env: NodeJS.ProcessEnv): ProgressView {
  const style = styleFor(stream, env);
  // The cursor stays visible, so that not even `kill -9` leaves the terminal without one.
  const live = isTerminal(stream, env) ? createLogUpdate(stream, { showCursor: true }) : null;
  const timeline: Timeline = new Map();
  const bars = new Map<string, Bar>();
  const replies = new Map<string, string>();
  const began = Date.now();
  let [phase, lastAt, tokens, printed] = ['', began, 0, false];
  /** Lines wait here while a question is on the screen. */
  let held: string[] | null = null;

  function print(line: string): void {
    printed = true;
    if (held) return void held.push(line);
    live?.clear();
    stream.write(`${line}\n`);
  }

  function draw(): void {
    if (held) return;
    const step = [...timeline.values()].findLast((row) => row.status === 'unfinished');
    const [reply = ''] = replies.values();
    const now = {
      step,
      role: step?.roles ?? '',
      tokens,
      elapsedMs: Date.now() - began,
      reply,
      bars: [...bars.values()],
    };
    live?.(liveText(now, { columns: stream.columns || 80, rows: stream.rows || 24 }, style));
  }

  function showBar(bar: Bar): void {
    const before = bars.get(bar.label);
    const finished = bar.total > 0 && bar.done >= bar.total;
    const tenth = ({ done, total }: Bar): number => (total > 0 ? Math.floor((10 * done) / total) : 0);
    if (finished) bars.delete(bar.label);
    else bars.set(bar.label, bar);
    if (finished && before) print(`${mark('good', style)} ${oneLine(bar.label)}`);
    else if (!finished && !live && (!before || tenth(before) !== tenth(bar)))
      print(`${oneLine(bar.label)}: ${barAmount(bar)}`);
  }

  function showRecorded(event: Recorded): void {
    advance(timeline, event, Math.max(0, event.at - lastAt));
    lastAt = event.at;
    const row = 'key' in event ? timeline.get(event.key) : undefined;
    const margin = '  '.repeat((row?.depth ?? 0) + 1);
    const note = remark(event);
    if (note) print(`${margin}${mark('doubt', style)} ${oneLine(note)}`);
    if (event.type === 'run.started' || event.type === 'run.resumed') {
      bars.clear();
      const repo = event.type === 'run.started' ? event.task.repo : undefined;
      const begun = `${repo ? 'Working on' : 'Building'} ${style.bold(oneLine(repo?.dir ?? event.out))}`;
      print(`${event.type === 'run.resumed' ? 'Resuming' : begun} with ${oneLine(event.model)}`);
    } else if (event.type === 'step.started' && row) {
      if (phase !== phaseOf(row.key)) print(style.bold(phaseOf(row.key)));
      phase = phaseOf(row.key);
      const holdsSteps = row.kind === 'repeat' || row.kind === 'sample';
      const roles = row.roles ? ` (${oneLine(row.roles)})` : '';
      if (holdsSteps || (!live && roles)) print(style.dim(`${margin}› ${oneLine(row.name)}${roles}`));
    } else if (event.type === 'step.finished' && row) {
      for (const key of replies.keys()) if (isWithin(key, row.key)) replies.delete(key);
      print(margin + stepLine(row, style));
    } else if (event.type === 'tool.started') {
      replies.set(event.key, `${event.name} ${event.subject}`);
    } else if (event.type === 'tool') {
      replies.delete(event.key);
      const step = [...timeline.values()].findLast(({ status }) => status === 'unfinished');
      const line = `${'  '.repeat((step?.depth ?? 0) + 2)}${event.name} ${oneLine(event.subject)}`;
      print(style.dim(fit(line, (stream.columns || 120) - 10)) + (event.result.failed ? ` ${mark('bad', style)}` : ''));
    } else if (event.type === 'ask' || event.type === 'ask.retried') {
      replies.delete(event.key);
      if (event.type === 'ask') tokens += event.result.usage.promptTokens + event.result.usage.completionTokens;
    }
  }

  const timer = live ? setInterval(draw, frameMs).unref() : undefined;
  return {
    show(event) {
      if (event.type === 'text')
        replies.set(event.key, ((replies.get(event.key) ?? '') + event.text).slice(-tailChars));
      else if (event.type === 'progress') showBar(event);
      else if ('seq' in event) showRecorded(event);
      else print(`${mark('doubt', style)} ${oneLine(event.message)}`);
    },
    async aside(work) {
      live?.clear();
      const waiting: string[] = [];
      held = waiting;
      try {
        return await work();
      } finally {
        held = null;
        for (const line of waiting) print(line);
      }
    },
    close() {
      clearInterval(timer);
      live?.clear();
      if (printed) stream.write('\n');
    },
  };
}
