import type { Repo } from './local-hub.js';

const config = {
  model_type: 'llama',
  hidden_size: 32,
  intermediate_size: 64,
  num_hidden_layers: 1,
  num_attention_heads: 8,
  num_key_value_heads: 2,
  max_position_embeddings: 256,
  rms_norm_eps: 1e-5,
  vocab_size: 5,
  tie_word_embeddings: true,
  bos_token_id: 0,
  eos_token_id: 0,
};

const tokenizer = {
  normalizer: null,
  pre_tokenizer: {
    type: 'Sequence',
    pretokenizers: [
      { type: 'Digits', individual_digits: true },
      { type: 'ByteLevel', add_prefix_space: false, use_regex: true },
    ],
  },
  added_tokens: [{ id: 0, content: '<end>', special: true }],
  model: { type: 'BPE', vocab: { a: 1, b: 2, ab: 3 }, merges: [['a', 'b']] },
};

export const tinyShapes: Record<string, number[]> = {
  'model.embed_tokens.weight': [5, 32],
  'model.norm.weight': [32],
  'model.layers.0.input_layernorm.weight': [32],
  'model.layers.0.post_attention_layernorm.weight': [32],
  'model.layers.0.self_attn.q_proj.weight': [32, 32],
  'model.layers.0.self_attn.k_proj.weight': [8, 32],
  'model.layers.0.self_attn.v_proj.weight': [8, 32],
  'model.layers.0.self_attn.o_proj.weight': [32, 32],
  'model.layers.0.mlp.gate_proj.weight': [64, 32],
  'model.layers.0.mlp.up_proj.weight': [64, 32],
  'model.layers.0.mlp.down_proj.weight': [32, 64],
};

/** BF16 tensors in which every value of row r is r + 1. */
export function safetensors(shapes: Record<string, number[]>): Buffer {
  const header: Record<string, object> = { __metadata__: { format: 'pt' } };
  const values: number[] = [];
  for (const [name, shape] of Object.entries(shapes)) {
    const start = values.length * 2;
    const count = shape.reduce((a, b) => a * b);
    for (let i = 0; i < count; i++) values.push(Math.floor(i / (shape[1] ?? 1)) + 1);
    header[name] = { dtype: 'BF16', shape, data_offsets: [start, values.length * 2] };
  }
  const json = Buffer.from(JSON.stringify(header));
  const data = Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (word) => word >>> 16);
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, Buffer.from(data.buffer)]);
}

/** The files of a made-up Llama model with one layer. */
export function tinyLlama(changes: { config?: object; tokenizer?: object; weights?: Repo } = {}): Repo {
  return {
    'config.json': JSON.stringify({ ...config, ...changes.config }),
    'tokenizer.json': JSON.stringify({ ...tokenizer, ...changes.tokenizer }),
    'tokenizer_config.json': JSON.stringify({ chat_template: '{{ messages }}' }),
    ...(changes.weights ?? { 'model.safetensors': safetensors(tinyShapes) }),
  };
}
