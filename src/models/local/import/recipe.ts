import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { SurefootError } from '../../../core/error.js';

export const settingsFiles = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'chat_template.jinja'];

const count = z.int().positive();

const configSchema = z.object({
  model_type: z.enum(['llama', 'smollm3']),
  /** llama.cpp takes it that every fourth layer of SmolLM3 has no positions. */
  no_rope_layer_interval: z.literal(4).optional(),
  use_sliding_window: z.literal(false).optional(),
  hidden_act: z.literal('silu').optional(),
  attention_bias: z.literal(false).optional(),
  mlp_bias: z.literal(false).optional(),
  rope_scaling: z.null().optional(),
  rope_interleaved: z.literal(false).optional(),
  rope_theta: z.number().default(10_000),
  rms_norm_eps: z.number(),
  hidden_size: count.multipleOf(32),
  intermediate_size: count.multipleOf(32),
  head_dim: count.nullish(),
  num_hidden_layers: count.max(1000),
  num_attention_heads: count,
  num_key_value_heads: count.optional(),
  max_position_embeddings: count,
  vocab_size: count.max(1_000_000),
  tie_word_embeddings: z.boolean().default(false),
  bos_token_id: z.int(),
  eos_token_id: z.int(),
});

const llama3Words = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const byteLevel = (splits: boolean): z.ZodType =>
  z.object({ type: z.literal('ByteLevel'), add_prefix_space: z.literal(false), use_regex: z.literal(splits) });

/** The known ways to cut text into words before byte-level BPE, each read as its name in llama.cpp. */
const preTokenizers = z.union([
  z
    .tuple([z.object({ type: z.literal('Digits'), individual_digits: z.literal(true) }), byteLevel(true)])
    .transform(() => 'smollm'),
  z
    .tuple([
      z.object({ type: z.literal('Split'), pattern: z.object({ Regex: z.literal(llama3Words) }) }),
      byteLevel(false),
    ])
    .transform(() => 'smaug-bpe'),
]);

const tokenizerSchema = z.object({
  normalizer: z.null(),
  pre_tokenizer: z.object({ type: z.literal('Sequence'), pretokenizers: preTokenizers }),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string(), special: z.boolean() })),
  model: z.object({
    type: z.literal('BPE'),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))])),
  }),
});

const templateSchema = z.object({ chat_template: z.string().optional() });

/** Everything about a model but its weights. */
export interface Recipe {
  repo: string;
  config: z.infer<typeof configSchema>;
  tokenizer: z.infer<typeof tokenizerSchema>;
  chatTemplate: string;
  headSize: number;
  keyValueHeads: number;
}

export function readRecipe(repo: string, dir: string): Recipe {
  const text = (file: string): string => {
    if (!existsSync(join(dir, file))) throw refusal(repo, `it has no ${file}`);
    return readFileSync(join(dir, file), 'utf8');
  };
  const read = <T>(file: string, schema: z.ZodType<T>): T => parseOrRefuse(repo, file, text(file), schema);
  const config = read('config.json', configSchema);
  return {
    repo,
    config,
    tokenizer: read('tokenizer.json', tokenizerSchema),
    chatTemplate: read('tokenizer_config.json', templateSchema).chat_template ?? text('chat_template.jinja'),
    headSize: config.head_dim ?? config.hidden_size / config.num_attention_heads,
    keyValueHeads: config.num_key_value_heads ?? config.num_attention_heads,
  };
}

export function refusal(repo: string, reason: string): SurefootError {
  return new SurefootError('setup', `${repo} cannot be imported: ${reason}.`, {
    hint: 'Name a GGUF repository of this model instead, or a .gguf file.',
  });
}

/** Parses one of the repository's JSON texts, or refuses the model and names the field and its value. */
export function parseOrRefuse<T>(repo: string, file: string, text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text.replace(/^\uFEFF/, '')), { reportInput: true });
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    if (!issue) throw refusal(repo, `${file} is not valid JSON`);
    const value = JSON.stringify(issue.input)?.slice(0, 120) ?? 'nothing';
    throw refusal(repo, `${file} has ${value} for ${issue.path.join('.')}, which is not supported`);
  }
}
