/** A unit vector at a byte a dimension, small enough to keep with each result. It moves a cosine by about 0.001. */
export function packVector(vector: Float32Array): string {
  const peak = Math.max(...vector.map(Math.abs));
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((value / peak) * 127)).buffer).toString('base64');
}

export function unpackVector(packed: string): number[] {
  const values = [...Int8Array.from(Buffer.from(packed, 'base64'))];
  const length = Math.hypot(...values);
  return values.map((value) => value / length);
}
