import { expect, test } from 'vitest';
import { inPageWords } from './wording.js';

test.each([
  ['Name a new or empty folder with --out.', 'Name a new or empty folder with “Output folder”.'],
  ['The setting "maxTokens" must be a whole number', '“Most tokens” must be a whole number'],
  ['Resume the run with a higher --max-cost.', 'Resume the run with a higher “Most to spend”.'],
  ['Continue it with: surefoot resume r12', 'Press Resume.'],
  ['Move what is in the way, then run: surefoot resume r12', 'Move what is in the way, then press Resume.'],
  [
    'Use a larger --window, or a model that has one.',
    'Use a larger `window` in surefoot.yaml, or a model that has one.',
  ],
  ['The setting "model" in /a/surefoot.yaml is empty.', 'The setting "model" in /a/surefoot.yaml is empty.'],
  ['Pass --install to agree to that.', 'Tick “May install packages” to agree to that.'],
  ['Use --reasoning low, or another model.', 'Use `reasoning: low` in surefoot.yaml, or another model.'],
  ['npm test --silent failed', 'npm test --silent failed'],
])('%s', (terminal, page) => expect(inPageWords(terminal)).toBe(page));
