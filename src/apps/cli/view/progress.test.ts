import { afterEach, expect, test, vi } from 'vitest';
import { capture } from '../../../../test/support/cli.js';
import type { Recorded, RunEvent } from '../../../core/events.js';
import { liveText } from './live.js';
import { watchProgress } from './progress.js';
import { styleFor } from './style.js';
import { timelineText } from './timeline.js';

const plain = styleFor(capture(), {});
const at = (seconds: number, event: RunEvent): Recorded => ({ ...event, seq: seconds, at: seconds * 1000 });
const usage = { promptTokens: 100, completionTokens: 20, cachedTokens: 0, estimated: false, costUsd: 0 };
const started: RunEvent = {
  type: 'step.started',
  key: 'coding/w',
  kind: 'write',
  name: 'code',
  assistant: 'Programmer',
};
const asked: RunEvent = {
  type: 'ask',
  key: 'coding/w/turn.0',
  request: '',
  messages: '',
  role: 'programmer',
  model: 'm',
  temperature: 0,
  ms: 1,
  result: { text: '', finish: 'stop', usage, tokens: null },
};
const finished: RunEvent = { type: 'step.finished', key: 'coding/w', status: 'done', detail: 'main.py', state: '' };

afterEach(() => vi.useRealTimers());

test('a pipe gets plain lines, no streamed text, and a download by tenths', () => {
  const pipe = capture();
  const view = watchProgress(pipe, {});
  for (let done = 0; done <= 1e6; done += 1e3) view.show({ type: 'progress', label: 'Downloading', done, total: 1e6 });
  view.show(at(1, started));
  view.show({ type: 'text', key: asked.key, text: 'import sys' });
  view.show(at(2, asked));
  view.show(at(3, finished));
  view.close();
  const lines = pipe.text.trimEnd().split('\n');
  expect(lines.slice(9)).toEqual([
    'Downloading: 90% of 1 MB',
    '✓ Downloading',
    'coding',
    '  › code (Programmer)',
    '  ✓ code: main.py (2s, 120 tokens)',
  ]);
});

test('a terminal shows the step, the role and the reply, but not over a question', async () => {
  vi.useFakeTimers();
  const terminal = capture(true);
  const view = watchProgress(terminal, { NO_COLOR: '1' });
  view.show(at(1, started));
  view.show({ type: 'text', key: asked.key, text: 'import sys\x1b]0;title\x07' });
  vi.advanceTimersByTime(1000);
  expect(terminal.text).toContain('coding › code  Programmer · 0 tokens · 1s');
  expect(terminal.text).toContain('│ import sys');
  expect(terminal.text).not.toContain('\x1b]');
  await view.aside(async () => {
    terminal.text = '';
    view.show({ type: 'notice', message: 'Later' });
    vi.advanceTimersByTime(1000);
    expect(terminal.text).toBe('');
  });
  expect(terminal.text).toContain('Later');
  view.close();
});

test('the live view fits a small screen, wide characters included', () => {
  const now = {
    step: undefined,
    role: '',
    tokens: 0,
    elapsedMs: 0,
    bars: [],
    reply: `${'語'.repeat(50)}\n`.repeat(30),
  };
  const lines = liveText(now, { columns: 20, rows: 6 }, plain).split('\n');
  expect(lines.slice(1)).toEqual(Array(3).fill(`  │ ${'語'.repeat(7)}…`));
});

test('the timeline leaves out the time between a stop and a resume', () => {
  const resumed: RunEvent = { type: 'run.resumed', out: '', model: '', definition: '' };
  const before = [at(1, started), at(3, asked)];
  expect(timelineText(before, plain)).toBe('coding\n  ! code (unfinished, 2s, 120 tokens)');
  expect(timelineText([...before, at(500, resumed), at(500, started), at(501, finished)], plain)).toBe(
    'coding\n  ✓ code: main.py (3s, 120 tokens)',
  );
});
