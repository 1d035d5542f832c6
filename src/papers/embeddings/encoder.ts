import { existsSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { provided } from '../../core/on-demand.js';

interface Encoder {
  /** The last hidden state: one vector a token. */
  encode(ids: number[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export async function openEncoder(graph: string): Promise<Encoder> {
  const { env, InferenceSession, Tensor } = provided<typeof import('onnxruntime-web')>('onnxruntime-web');
  // More threads are workers that spin, beside a language model that needs the cores.
  env.wasm.numThreads = 1;
  const session = await InferenceSession.create(await readFile(graph), { logSeverityLevel: 4 });
  return {
    async encode(ids) {
      const inputs: Record<string, number[]> = {
        input_ids: ids,
        attention_mask: ids.map(() => 1),
        token_type_ids: ids.map(() => 0),
      };
      const feeds = session.inputNames.map((name) => {
        const values = inputs[name];
        if (!values) throw new Error(`it takes an input "${name}", which a text encoder does not`);
        return [name, new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])];
      });
      const outputs = await session.run(Object.fromEntries(feeds));
      // Never the pooler's output: in CodeBERT that layer was not trained.
      const hidden = outputs.last_hidden_state ?? outputs.token_embeddings;
      const width = hidden?.dims[2];
      const data = hidden?.data;
      if (!width || !(data instanceof Float32Array)) throw new Error('it has no float32 output "last_hidden_state"');
      return ids.map((_, index) => data.subarray(index * width, (index + 1) * width));
    },
    close: () => session.release(),
  };
}

/** Sentence encoders are trained on about this many tokens, and attention costs the square of the length. */
const longestChunk = 256;

/** Gives a function that cuts a text into token ids that fit the encoder, each piece between its special tokens. */
export async function openChunker(dir: string): Promise<(text: string) => number[][]> {
  const { Tokenizer } = await import('@huggingface/tokenizers');
  const read = (name: string): { model_max_length?: number } =>
    existsSync(join(dir, name)) ? JSON.parse(readFileSync(join(dir, name), 'utf8')) : {};
  const config = read('tokenizer_config.json');
  const tokenizer = new Tokenizer(read('tokenizer.json'), config);
  const bare = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;

  const word = bare('a');
  const framed: number[] = tokenizer.encode('a').ids;
  const start = framed.indexOf(word[0] ?? -1);
  const [before, after] = [framed.slice(0, start), framed.slice(start + word.length)];
  const room = Math.min(config.model_max_length ?? longestChunk, longestChunk) - before.length - after.length;

  return (text) => {
    const ids = bare(text);
    // Equal pieces, so that no last piece is a few tokens without context.
    const count = Math.max(1, Math.ceil(ids.length / room));
    const edge = (index: number): number => Math.round((index * ids.length) / count);
    return Array.from({ length: count }, (_, index) => [
      ...before,
      ...ids.slice(edge(index), edge(index + 1)),
      ...after,
    ]);
  };
}
