import { expect, onTestFinished, test } from 'vitest';
import { testModelsDir } from '../../../test/support/local-model.js';
import { cosine, openEmbedder } from './index.js';

test('the default model gives unit vectors that follow meaning, to the end of a long text', async () => {
  const embedder = await openEmbedder(undefined, { modelsDir: testModelsDir });
  onTestFinished(embedder.close);
  const filler = 'total = total + 1\n'.repeat(60);
  const texts = ['Convert Celsius to Fahrenheit', 'def to_fahrenheit(celsius): return celsius * 9 / 5 + 32'];
  const [[asked, right], [unrelated, empty, head, whole]] = await Promise.all([
    embedder.embed(texts),
    embedder.embed(['def shuffle(deck): random.shuffle(deck.cards)', '', filler, filler + texts[1]!.repeat(8)]),
  ]);
  for (const vector of [asked!, empty!, whole!]) expect(cosine(vector, vector)).toBeCloseTo(1, 5);
  expect(cosine(asked!, right!)).toBeGreaterThan(cosine(asked!, unrelated!) + 0.4);
  expect(cosine(asked!, whole!)).toBeGreaterThan(cosine(asked!, head!) + 0.1);
});
