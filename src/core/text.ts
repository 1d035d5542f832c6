import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import prettyBytes from 'pretty-bytes';

/** A file that a person saved, without its byte order mark and with plain line ends. */
export function decodeText(bytes: Uint8Array): string {
  // Plain letters in UTF-16 pass for UTF-8, but for their zero bytes.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('It is not UTF-8 text. Save it as UTF-8.');
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}

/** Text that was copied from a web page has no-break spaces, which YAML and the shell take for letters. */
export function refuseNoBreakSpaces(text: string): void {
  const line = text.split('\n').findIndex((one) => one.includes('\u00a0')) + 1;
  if (line > 0) throw new Error(`Line ${line} has a no-break space. Replace it with a plain space.`);
}

export function readTextFile(path: string, mostBytes: number): string {
  const entry = statSync(path);
  // A device or a pipe has no size, and may have no end.
  if (!entry.isFile()) throw new Error('It is not a regular file.');
  if (entry.size > mostBytes) throw new Error(`It is larger than ${prettyBytes(mostBytes, { binary: true })}.`);
  return decodeText(readFileSync(path));
}

/** Without a byte order mark, and with plain line ends. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
