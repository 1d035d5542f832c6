import type { ImagePart } from './model.js';

const signatures: [ImagePart['mediaType'], RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];
/** The most that every provider takes, once it is in Base64. */
export const largestImage = 3_750_000;

/** Null for anything that a model cannot be shown. */
export function imageTypeOf(bytes: Uint8Array): ImagePart['mediaType'] | null {
  const start = Buffer.from(bytes.subarray(0, 12)).toString('latin1');
  return (bytes.length <= largestImage && signatures.find(([, signature]) => signature.test(start))?.[0]) || null;
}
