import type { Recipe } from './recipe.js';
import { refusal } from './recipe.js';
import type { StoredTensor } from './safetensors.js';

export interface Tensor extends StoredTensor {
  /** Its name in GGUF. */
  name: string;
  /** Its rows are reordered, because llama.cpp rotates neighbouring values where Transformers rotates halves. */
  rotary: boolean;
}

type Entry = [source: string, target: string, shape: number[], rotary?: boolean];

/** Pairs each tensor that a Llama model needs with its stored one. A missing, misshapen or unknown one is refused. */
export function layOut(recipe: Recipe, stored: ReadonlyMap<string, StoredTensor>): Tensor[] {
  const entries = llamaTensors(recipe);
  const known = new Set(entries.map(([source]) => `${source}.weight`)).add('lm_head.weight');
  const unknown = [...stored.keys()].find((name) => !known.has(name) && !name.endsWith('.inv_freq'));
  if (unknown) throw refusal(recipe.repo, `the tensor ${unknown} is not part of a Llama model`);
  return entries.map(([source, target, shape, rotary = false]) => {
    const tensor = stored.get(`${source}.weight`);
    if (tensor?.shape.join() !== shape.join()) {
      throw refusal(recipe.repo, `it has no tensor ${source}.weight of shape ${shape.join(' x ')}`);
    }
    return { ...tensor, name: `${target}.weight`, rotary };
  });
}

function llamaTensors({ config, headSize, keyValueHeads }: Recipe): Entry[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: vocabulary } = config;
  const [queries, keys] = [config.num_attention_heads * headSize, keyValueHeads * headSize];
  const layer: Entry[] = [
    ['input_layernorm', 'attn_norm', [width]],
    ['self_attn.q_proj', 'attn_q', [queries, width], true],
    ['self_attn.k_proj', 'attn_k', [keys, width], true],
    ['self_attn.v_proj', 'attn_v', [keys, width]],
    ['self_attn.o_proj', 'attn_output', [width, queries]],
    ['post_attention_layernorm', 'ffn_norm', [width]],
    ['mlp.gate_proj', 'ffn_gate', [inner, width]],
    ['mlp.up_proj', 'ffn_up', [inner, width]],
    ['mlp.down_proj', 'ffn_down', [width, inner]],
  ];
  const entries: Entry[] = [['model.embed_tokens', 'token_embd', [vocabulary, width]]];
  for (let index = 0; index < config.num_hidden_layers; index++) {
    for (const [source, target, shape, rotary] of layer) {
      entries.push([`model.layers.${index}.${source}`, `blk.${index}.${target}`, shape, rotary]);
    }
  }
  entries.push(['model.norm', 'output_norm', [width]]);
  if (!config.tie_word_embeddings) entries.push(['lm_head', 'output', [vocabulary, width]]);
  return entries;
}
