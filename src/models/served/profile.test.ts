import { expect, it } from 'vitest';
import { estimateTokens } from './estimate.js';
import { profileFrom } from './profile.js';

it.each([
  ['Qwen2.5-Coder-1.5B-Instruct', 'weak'],
  ['smollm2:135m', 'weak'],
  ['llama3.2:3b', 'capable'],
  ['Qwen3-30B-A2B', 'capable'],
  ['long-context-1M', 'capable'],
])('takes %s for %s where the server gives no size', (name, strength) => {
  expect(profileFrom(`openai:${name}`, {}).strength).toBe(strength);
});

it('estimates a token for each digit, and more for a character outside ASCII', () => {
  expect(estimateTokens('12 345')).toBe(6);
  expect(estimateTokens('日本語')).toBe(9);
});
