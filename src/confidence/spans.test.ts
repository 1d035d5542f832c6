import { expect, test } from 'vitest';
import { replyOf } from '../../test/support/tokens.js';
import { uncertainSpans } from './spans.js';

const reply = replyOf(
  ['Maybe', 0.01],
  '\n```python\n',
  ['days', 0.02],
  ' = calendar.month',
  ['days', 0.3, { range: 0.25 }],
  '(year)',
  [' # guess', 0.01],
  '\nprint(os.',
  ['path', 0.6],
  '.join(days), calendar.month',
  ['days', 0.5],
  ', zlib.crc32',
  ['(', 0.7, { _combine: 0.2 }],
  'b))\n```',
);

test('doubt is widened to whole dotted names, each once; prose, comments and made-up names are passed over', () => {
  const spans = uncertainSpans(reply, 9);
  expect(spans.map(({ text }) => text)).toEqual(['calendar.monthdays', 'os.path.join', 'zlib.crc32']);
  expect(spans.map(({ start, end }) => reply.text.slice(start, end))).toEqual(spans.map(({ text }) => text));
  expect(spans.map(({ alternatives }) => alternatives[0]?.text)).toEqual([
    'calendar.monthrange',
    undefined,
    'zlib.crc32_combine',
  ]);
  expect(spans[0]?.probability).toBeCloseTo(0.3);
});

test('there are no more than the limit, and none without probabilities', () => {
  expect(uncertainSpans(reply, 1)).toHaveLength(1);
  expect(uncertainSpans({ ...reply, tokens: null }, 5)).toEqual([]);
});
