import { readFile } from 'node:fs/promises';

interface Encoder {
  /** The last hidden state: one vector a token. */
  encode(ids: number[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export async function openEncoder(graph: string): Promise<Encoder> {
  const { env, InferenceSession, Tensor } = await import('onnxruntime-web');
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
