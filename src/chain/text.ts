import { readFileSync, statSync } from 'node:fs';

const largestFile = 1024 * 1024;

export function readText(file: string): string {
  if (statSync(file).size > largestFile) throw new Error(`${file} is larger than the limit of 1 MB.`);
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replaceAll('\r\n', '\n');
}
