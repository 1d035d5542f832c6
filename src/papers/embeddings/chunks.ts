import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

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
