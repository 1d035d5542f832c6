import type { StoredTensor } from './safetensors.js';

export const q8Block = { values: 32, bytes: 34 };

export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

/** The bits of the half-float nearest to a non-negative value, ties to even. */
export function toHalf(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  const scaled = value * 2 ** (10 - exponent);
  const rounded = scaled % 2 === 0.5 ? Math.floor(scaled) : Math.round(scaled);
  return Math.min(((exponent + 14) << 10) + rounded, 0x7bff);
}

export function toFloats(bytes: ArrayBuffer, dtype: StoredTensor['dtype']): Float32Array {
  if (dtype === 'F32') return new Float32Array(bytes);
  const halves = new Uint16Array(bytes);
  if (dtype === 'F16') return Float32Array.from(halves, fromHalf);
  const words = new Uint32Array(halves.length);
  for (let i = 0; i < halves.length; i++) words[i] = (halves[i] as number) << 16;
  return new Float32Array(words.buffer);
}

/** Q8_0: each 32 values become a half-float scale, max|x| / 127, and 32 signed bytes. */
export function quantize(values: Float32Array): Uint8Array {
  const out = new Uint8Array((values.length / q8Block.values) * q8Block.bytes);
  for (let from = 0, to = 0; from < values.length; from += q8Block.values) {
    let largest = 0;
    for (let i = from; i < from + q8Block.values; i++) largest = Math.max(largest, Math.abs(values[i] as number));
    const scale = Math.fround(largest / 127);
    const inverse = scale === 0 ? 0 : Math.fround(1 / scale);
    const half = toHalf(scale);
    out[to++] = half;
    out[to++] = half >> 8;
    for (let i = from; i < from + q8Block.values; i++) {
      // Halves round away from zero, as in llama.cpp. The shift by 128 lets `| 0` round without a branch on the sign.
      const scaled = Math.fround((values[i] as number) * inverse);
      out[to++] = ((scaled * (1 + 2 ** -40) + 128.5) | 0) - 128;
    }
  }
  return out;
}

/** Within each head of `headSize` rows, interleaves the rows of its two halves. */
export function interleaveHalves(values: Float32Array, columns: number, headSize: number): Float32Array {
  const out = new Float32Array(values.length);
  for (let row = 0; row < values.length / columns; row++) {
    const within = row % headSize;
    const from = row - within + (within >> 1) + (within % 2) * (headSize / 2);
    out.set(values.subarray(from * columns, (from + 1) * columns), row * columns);
  }
  return out;
}
