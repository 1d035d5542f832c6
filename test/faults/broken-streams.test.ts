import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk, program } from '../support/desk.js';
import type { Scripted } from '../support/openai-server.js';

const half = 'main.py\n```python\nprint("first half")\n';
const whole = program('print("first half")\nprint("second half")');
const withoutReason = (content: string): Scripted => ({ chunks: [{ choices: [{ delta: { content } }] }, '[DONE]'] });

test.each([
  ['no finish reason', withoutReason(half)],
  ['insufficient_system_resource', { text: half, finish: 'insufficient_system_resource' }],
])('a stream that ends with %s is asked for again', async (_name, broken) => {
  const replies = [broken, whole];
  const { cwd, server, build } = await desk(() => replies.shift() ?? 'unscripted');
  await build(['A Python command that prints two halves.', '--out', 'out']);
  expect(readFileSync(join(cwd, 'out/main.py'), 'utf8')).toContain('second half');
  expect(server.requests[1]).toEqual(server.requests[0]);
});

test.each([
  ['an unfinished file is never written', half, false],
  ['a closed file is still used', whole, true],
])('from a server that never gives a reason, %s', async (_name, text, written) => {
  const { cwd, build } = await desk(() => withoutReason(text));
  const { code } = await build(['A Python command that prints two halves.', '--out', 'out']);
  expect([code === 0, existsSync(join(cwd, 'out/main.py'))]).toEqual([written, written]);
});
