import { expect, test } from 'vitest';
import { fromHalf, quantize, toFloats, toHalf } from './numbers.js';

test('every finite half-float survives the round trip, and ties go to even', () => {
  const all = Array.from({ length: 0x7c00 }, (_, bits) => bits);
  expect(all.filter((bits) => toHalf(fromHalf(bits)) !== bits)).toEqual([]);
  expect([1, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 1e9].map(toHalf)).toEqual([0x3c00, 0x3c00, 0x3c02, 0x7bff]);
});

test('each stored type is read', () => {
  expect([...toFloats(Uint16Array.of(0xc020).buffer, 'BF16')]).toEqual([-2.5]);
  expect([...toFloats(Uint16Array.of(0xc100).buffer, 'F16')]).toEqual([-2.5]);
  expect([...toFloats(Float32Array.of(-2.5).buffer, 'F32')]).toEqual([-2.5]);
});

test('a block is scaled by its largest value, halves round away from zero, and zeros stay zero', () => {
  const values = new Float32Array(64);
  values.set([-127, 0.5, -0.5, 2.4, -2.6, 127]);
  const bytes = new Int8Array(quantize(values).buffer);
  expect([...bytes.subarray(0, 8)]).toEqual([0x00, 0x3c, -127, 1, -1, 2, -3, 127]);
  expect([...bytes.subarray(34)]).toEqual(Array(34).fill(0));
});
