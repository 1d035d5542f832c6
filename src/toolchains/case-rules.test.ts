import { expect, test } from 'vitest';
import { portable, shownPort } from './case-rules.js';

test.each([
  'curl HOST/a',
  'curl "http://HOST?a=1"',
  'curl HOST|jq .',
  'curl HOST; echo',
  'curl HOST>reply.txt',
  `curl -H 'Origin: http://localhost:3000' HOST/a`,
  `curl -d '{"url": "http://localhost:9000/x"}' http://HOST/shorten`,
])('only the address of %s is moved to the real port', (line) => {
  const step = { command: line.replace('HOST', '127.0.0.1:5000') };
  expect([shownPort(step), portable(step, 8123)]).toEqual(['5000', line.replace('HOST', 'localhost:8123')]);
});
