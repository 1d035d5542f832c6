import { readdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { gguf } from '@huggingface/gguf';
import { expect, test } from 'vitest';
import { startHub } from '../../../../test/support/local-hub.js';
import { safetensors, tinyLlama, tinyShapes } from '../../../../test/support/local-safetensors.js';
import type { Progress } from '../../../core/model.js';
import { findOnDisk, obtain } from '../obtain.js';
import { fromHalf } from './numbers.js';

/** The first value of each of a Q8_0 matrix's rows of 32. */
async function rowsOf(path: string, name: string): Promise<number[]> {
  const { tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const tensor = tensorInfos.find((each) => each.name === name);
  const data = (await readFile(path)).subarray(Number(tensorDataOffset) + Number(tensor?.offset));
  const firstValue = (row: number): number => fromHalf(data.readUInt16LE(row * 34)) * data.readInt8(row * 34 + 2);
  return Array.from({ length: Number(tensor?.shape[1]) }, (_, row) => Math.round(firstValue(row)));
}

test('safetensors become one GGUF file, with the rotary rows interleaved', async () => {
  const { modelsDir } = await startHub({ 'a/b': tinyLlama() });
  const path = await obtain('a/b', modelsDir, {});
  expect((await gguf(path, { allowLocalFile: true })).metadata).toMatchObject({
    'llama.attention.head_count_kv': 2,
    'tokenizer.ggml.tokens': ['<end>', 'a', 'b', 'ab', '[PAD4]'],
    'tokenizer.ggml.token_type': [3, 1, 1, 1, 5],
    'tokenizer.ggml.merges': ['a b'],
    'tokenizer.chat_template': '{{ messages }}',
  });
  expect(await rowsOf(path, 'blk.0.attn_k.weight')).toEqual([1, 3, 2, 4, 5, 7, 6, 8]);
  expect(await rowsOf(path, 'blk.0.attn_v.weight')).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect((await rowsOf(path, 'blk.0.attn_q.weight')).slice(-4)).toEqual([29, 31, 30, 32]);
  expect(await readdir(dirname(path))).toEqual(['b-Q8_0.gguf']);
});

test('SmolLM3 keeps its own architecture, whose layers differ in their positions', async () => {
  const { modelsDir } = await startHub({ 'a/b': tinyLlama({ config: { model_type: 'smollm3' } }) });
  const { metadata } = await gguf(await obtain('a/b', modelsDir, {}), { allowLocalFile: true });
  expect(metadata).toMatchObject({ 'general.architecture': 'smollm3', 'smollm3.attention.head_count_kv': 2 });
});

test('shards and an output matrix of its own are imported', async () => {
  const weights = {
    'model-00001-of-00002.safetensors': safetensors(tinyShapes),
    'model-00002-of-00002.safetensors': safetensors({ 'lm_head.weight': [5, 32] }),
  };
  const { modelsDir } = await startHub({ 'a/b': tinyLlama({ config: { tie_word_embeddings: false }, weights }) });
  expect(await rowsOf(await obtain('a/b', modelsDir, {}), 'output.weight')).toEqual([1, 2, 3, 4, 5]);
});

test('an interrupted import is never found, and is done again without a new download', async () => {
  const { modelsDir, requests } = await startHub({ 'a/b': tinyLlama() });
  const stop = new AbortController();
  const onProgress = (progress: Progress): void => {
    if (progress.type === 'progress' && progress.label.startsWith('Importing')) stop.abort(new Error('stop'));
  };
  await expect(obtain('a/b', modelsDir, { signal: stop.signal, onProgress })).rejects.toThrow('stop');
  expect(findOnDisk('a/b', modelsDir)).toBeUndefined();
  expect(await rowsOf(await obtain('a/b', modelsDir, {}), 'token_embd.weight')).toEqual([1, 2, 3, 4, 5]);
  expect(requests.filter(({ file }) => file === 'model.safetensors')).toHaveLength(1);
});

test('two at once share one download and one import', async () => {
  const { modelsDir, requests } = await startHub({ 'a/b': tinyLlama() });
  const [one, other] = await Promise.all([obtain('a/b', modelsDir, {}), obtain('a/b', modelsDir, {})]);
  expect(one).toBe(other);
  expect(requests.filter(({ file }) => file === 'model.safetensors')).toHaveLength(1);
});

test.each([
  ['"gpt2" for model_type', tinyLlama({ config: { model_type: 'gpt2' } })],
  ['rope_scaling', tinyLlama({ config: { rope_scaling: { rope_type: 'llama3' } } })],
  ['"Metaspace" for pre_tokenizer', tinyLlama({ tokenizer: { pre_tokenizer: { type: 'Metaspace' } } })],
  ['chat_template', { ...tinyLlama(), 'tokenizer_config.json': '{}' }],
  ['neither GGUF nor safetensors', { 'pytorch_model.bin': 'x' }],
])('a model is refused before its weights are fetched: %s', async (reason, repo) => {
  const { modelsDir, requests } = await startHub({ 'a/b': repo });
  await expect(obtain('a/b', modelsDir, {})).rejects.toThrow(new RegExp(`^a/b cannot be imported: .*${reason}`));
  expect(requests.map(({ file }) => file)).not.toContain('model.safetensors');
});

test.each([
  ['is damaged', safetensors(tinyShapes).subarray(0, -2)],
  ['is damaged', Buffer.from('not safetensors')],
  ['model.norm.weight of shape 32', safetensors({ ...tinyShapes, 'model.norm.weight': [64] })],
  ['extra.bias is not part', safetensors({ ...tinyShapes, 'extra.bias': [32] })],
])('weights are refused: %s', async (reason, bytes) => {
  const { modelsDir } = await startHub({ 'a/b': tinyLlama({ weights: { 'model.safetensors': bytes } }) });
  await expect(obtain('a/b', modelsDir, {})).rejects.toThrow(reason);
});
