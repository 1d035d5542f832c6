import { basename } from 'node:path';
import {
  GGMLFileQuantizationType,
  GGMLQuantizationType,
  type GGUFTypedMetadata,
  serializeGgufMetadata,
  GGUFValueType as Type,
} from '@huggingface/gguf';
import type { Tensor } from './layout.js';
import { q8Block } from './numbers.js';
import type { Recipe } from './recipe.js';

const tokenType = { normal: 1, control: 3, userDefined: 4, unused: 5 };

export const valuesIn = (tensor: Tensor): number => tensor.shape.reduce((a, b) => a * b);
/** Matrices become Q8_0; norms become F32. */
export const isMatrix = (tensor: Tensor): boolean => tensor.shape.length === 2;
export const paddingAfter = (length: number): number => (32 - (length % 32)) % 32;

/** Everything before the first tensor's data: metadata, the tensor table and padding. */
export function ggufHeader(recipe: Recipe, tensors: Tensor[]): Buffer {
  const parts = [serializeGgufMetadata(metadata(recipe, tensors.length), { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    const name = Buffer.from(tensor.name);
    const type = isMatrix(tensor) ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32;
    parts.push(u64(name.length), name, u32(tensor.shape.length), ...tensor.shape.toReversed().map(u64));
    parts.push(u32(type), u64(offset));
    offset += valuesIn(tensor) * (isMatrix(tensor) ? q8Block.bytes / q8Block.values : 4);
    offset += paddingAfter(offset);
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, Buffer.alloc(paddingAfter(header.length))]);
}

const u32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
const u64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);

function metadata(recipe: Recipe, tensorCount: number): GGUFTypedMetadata {
  const { config, tokenizer } = recipe;
  const family = config.model_type;
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => tokenType.unused);
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) [tokens[id], types[id]] = [text, tokenType.normal];
  for (const { id, content, special } of tokenizer.added_tokens) {
    [tokens[id], types[id]] = [content, special ? tokenType.control : tokenType.userDefined];
  }
  const whole = (value: number): object => ({ value, type: Type.UINT32 });
  const real = (value: number): object => ({ value, type: Type.FLOAT32 });
  const text = (value: string): object => ({ value, type: Type.STRING });
  const list = (value: unknown[], subType: Type): object => ({ value, type: Type.ARRAY, subType });
  const entries: Record<string, object> = {
    version: whole(3),
    tensor_count: { value: BigInt(tensorCount), type: Type.UINT64 },
    'general.architecture': text(family),
    'general.name': text(basename(recipe.repo)),
    'general.file_type': whole(GGMLFileQuantizationType.Q8_0),
    'general.quantization_version': whole(2),
    [`${family}.vocab_size`]: whole(config.vocab_size),
    [`${family}.context_length`]: whole(config.max_position_embeddings),
    [`${family}.embedding_length`]: whole(config.hidden_size),
    [`${family}.feed_forward_length`]: whole(config.intermediate_size),
    [`${family}.block_count`]: whole(config.num_hidden_layers),
    [`${family}.attention.head_count`]: whole(config.num_attention_heads),
    [`${family}.attention.head_count_kv`]: whole(recipe.keyValueHeads),
    [`${family}.attention.key_length`]: whole(recipe.headSize),
    [`${family}.attention.value_length`]: whole(recipe.headSize),
    [`${family}.attention.layer_norm_rms_epsilon`]: real(config.rms_norm_eps),
    [`${family}.rope.dimension_count`]: whole(recipe.headSize),
    [`${family}.rope.freq_base`]: real(config.rope_theta),
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text(tokenizer.pre_tokenizer.pretokenizers),
    'tokenizer.ggml.tokens': list(tokens, Type.STRING),
    'tokenizer.ggml.token_type': list(types, Type.INT32),
    'tokenizer.ggml.merges': list(tokenizer.model.merges, Type.STRING),
    'tokenizer.ggml.bos_token_id': whole(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': whole(config.eos_token_id),
    'tokenizer.ggml.add_bos_token': { value: false, type: Type.BOOL },
    'tokenizer.chat_template': text(recipe.chatTemplate),
  };
  return entries as GGUFTypedMetadata;
}
