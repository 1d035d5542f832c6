import { diffArrays } from 'diff';
import { plainText } from '../core/text.js';

/** Beyond this many differing lines a file counts as rewritten, and takes its commonest line end. */
const mostEdits = 2000;

/** Gives a revision the original's byte order mark and line ends. In a mixed file, each unchanged line keeps its own. */
export function likeOriginal(revision: string, original: string): string {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = plainText(revision);
  const old = linesOf(original.slice(bom.length));
  const crlf = old.filter((line) => line.endsWith('\r\n')).length;
  const lf = old.filter((line) => line.endsWith('\n')).length - crlf;
  const usual = (lines: string): string => (crlf > lf ? lines.replaceAll('\n', '\r\n') : lines);
  const body = original !== '' && !original.endsWith('\n') ? text.replace(/\n$/, '') : text;
  const parts = crlf > 0 && lf > 0 && diffArrays(old.map(plainText), linesOf(body), { maxEditLength: mostEdits });
  if (!parts) return bom + usual(body);

  let [result, at] = [bom, 0];
  for (const { added, removed, value } of parts) {
    if (added) result += usual(value.join(''));
    else if (!removed) result += old.slice(at, at + value.length).join('');
    if (!added) at += value.length;
  }
  return result;
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}
