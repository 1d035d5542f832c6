import { expect, it } from 'vitest';
import { estimateTokens } from './estimate.js';
import { profileFrom } from './profile.js';

it.each([
  ['Qwen2.5-Coder-1.5B-Instruct', 'weak'],
  ['smollm2:135m', 'weak'],
  ['llama3.2:3b', 'weak'],
  ['llama3.1:8b', 'capable'],
  ['Qwen3-30B-A2B', 'capable'],
  ['long-context-1M', 'capable'],
])('takes %s for %s where the server gives no size', (name, strength) => {
  expect(profileFrom(`openai:${name}`, {}).strength).toBe(strength);
});

it('estimates a token for each digit, and more for a character outside ASCII', () => {
  expect(estimateTokens('12 345')).toBe(6);
  expect(estimateTokens('日本語')).toBe(9);
});

it('estimates German above its 50 tokens in the vocabulary of Phi-3, and English by its words', () => {
  const german =
    'Schreibe ein Programm, das die Ausgaben eines Haushalts verwaltet. Jede Buchung hat einen Betrag, eine Kategorie und ein Datum. Am Monatsende soll eine Zusammenfassung ausgegeben werden.';
  expect(estimateTokens(german)).toBeGreaterThan(50 * 1.5);
  expect(estimateTokens('Print the total of each month')).toBe(6);
});
