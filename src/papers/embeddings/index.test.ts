import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startHub } from '../../../test/support/local-hub.js';
import { openChunker } from './encoder.js';
import { openEmbedder } from './index.js';
import { obtainEncoder } from './obtain.js';

const tokenizer = JSON.stringify({
  added_tokens: [],
  normalizer: null,
  decoder: null,
  pre_tokenizer: { type: 'BertPreTokenizer' },
  post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
  model: { type: 'WordPiece', unk_token: '[UNK]', vocab: { '[UNK]': 0, '[CLS]': 1, '[SEP]': 2, a: 3, b: 4 } },
});
const encoder = {
  'onnx/model.onnx': 'whole',
  'onnx/small.onnx': 'small',
  'tokenizer.json': tokenizer,
  'tokenizer_config.json': '{"model_max_length": 6}',
};

test('an encoder is downloaded once, and only the graph that is asked for', async () => {
  const { modelsDir, requests } = await startHub({ 'some/encoder': encoder });
  const files = await obtainEncoder('some/encoder', modelsDir, {});
  expect(await obtainEncoder('some/encoder', modelsDir, {})).toEqual(files);
  expect(await obtainEncoder(files.dir, modelsDir, {})).toEqual(files);
  expect(requests.map(({ file }) => file)).toEqual([
    undefined,
    'tokenizer.json',
    'tokenizer_config.json',
    'onnx/model.onnx',
  ]);
  expect((await obtainEncoder('some/encoder:onnx/small.onnx', modelsDir, {})).graph).toMatch(/small\.onnx$/);
});

test('a long text is cut into equal pieces that lose no token', async () => {
  const { modelsDir } = await startHub({ 'some/encoder': encoder });
  const chunksOf = await openChunker((await obtainEncoder('some/encoder', modelsDir, {})).dir);
  expect(chunksOf('')).toEqual([[1, 2]]);
  expect(chunksOf('a b a b')).toEqual([[1, 3, 4, 3, 4, 2]]);
  expect(chunksOf('a a a b b')).toEqual([
    [1, 3, 3, 3, 2],
    [1, 4, 4, 2],
  ]);
});

test('what is not an encoder is named as such', async () => {
  const { modelsDir } = await startHub({ 'torch/only': { 'model.safetensors': 'x' } });
  const open = (name: string): Promise<unknown> => openEmbedder(name, { modelsDir });
  await expect(open('torch/only')).rejects.toThrow('not an ONNX encoder');
  await expect(open('no/such')).rejects.toThrow('404 for no/such');
  await expect(open('./no-such-folder')).rejects.toThrow('neither a folder nor');
  const dir = join(modelsDir, 'damaged');
  mkdirSync(dir);
  writeFileSync(join(dir, 'model.onnx'), '');
  writeFileSync(join(dir, 'tokenizer.json'), '{');
  await expect(open(dir)).rejects.toThrow('cannot be used for embeddings');
});
