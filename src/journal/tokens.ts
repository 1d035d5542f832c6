import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { SurefootError } from '../core/error.js';
import type { Token } from '../core/model.js';

/*
 * Format 1: a version byte, then deflated: the length of a JSON header (uint32), the header, and every logprob as a
 * float32, each token's own before its alternatives'. Little-endian. Columns deflate better than records do.
 */
const VERSION = 1;

interface Header {
  /** From the end of the token before. */
  gaps: number[];
  lengths: number[];
  alternatives: string[][];
}

/** Logprobs are rounded to float32, the precision in which models compute them. */
export function packTokens(tokens: Token[]): Uint8Array {
  const header: Header = {
    gaps: tokens.map((token, index) => token.start - (tokens[index - 1]?.end ?? 0)),
    lengths: tokens.map((token) => token.end - token.start),
    alternatives: tokens.map((token) => token.alternatives.map(({ text }) => text)),
  };
  const json = Buffer.from(JSON.stringify(header));
  const logprobs = tokens.flatMap((token) => [token, ...token.alternatives].map(({ logprob }) => logprob));
  const body = Buffer.alloc(4 + json.length + 4 * logprobs.length);
  let offset = body.writeUInt32LE(json.length);
  offset += json.copy(body, offset);
  for (const logprob of logprobs) offset = body.writeFloatLE(logprob, offset);
  return Buffer.concat([Uint8Array.of(VERSION), deflateRawSync(body)]);
}

export function unpackTokens(bytes: Uint8Array): Token[] {
  if ((bytes[0] ?? 0) > VERSION) {
    throw new SurefootError('setup', `A token record has format ${bytes[0]}; this Surefoot reads up to ${VERSION}.`, {
      hint: 'Upgrade Surefoot.',
    });
  }
  try {
    return decode(inflateRawSync(bytes.subarray(1)));
  } catch (cause) {
    throw new SurefootError('setup', 'A token record is damaged.', { hint: 'Restore the store from a backup.', cause });
  }
}

function decode(body: Buffer): Token[] {
  let offset = 4 + body.readUInt32LE();
  const header = JSON.parse(body.toString('utf8', 4, offset)) as Header;
  const nextLogprob = (): number => {
    offset += 4;
    return body.readFloatLE(offset - 4);
  };
  let end = 0;
  return header.alternatives.map((texts, index) => {
    const start = end + (header.gaps[index] ?? 0);
    end = start + (header.lengths[index] ?? 0);
    return {
      start,
      end,
      logprob: nextLogprob(),
      alternatives: texts.map((text) => ({ text, logprob: nextLogprob() })),
    };
  });
}
