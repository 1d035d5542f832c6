import { fileURLToPath } from 'node:url';

export const surefoot = fileURLToPath(new URL('../../bin/surefoot.js', import.meta.url));

export const sum = (values) => values.reduce((all, value) => all + value, 0);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
