import { normalizeTokens, Prism } from 'prism-react-renderer';

/** A stretch of one line in one colour. */
export interface Piece {
  /** Its column, from 0. */
  at: number;
  text: string;
  kind: string;
}

/** Some grammars take quadratic time, so larger text stays plain. */
const [mostChars, longestLine] = [60_000, 1000];

/** `language` is a fence's tag or a file's path. */
export function highlight(text: string, language: string): Piece[][] {
  const name = language.split('.').at(-1)?.toLowerCase() ?? '';
  const grammar = Prism.languages[/^[cm][jt]s$/.test(name) ? name.slice(1) : name];
  const lines = text.split('\n');
  const small = text.length <= mostChars && lines.every((line) => line.length <= longestLine);
  // Prism would take a lone carriage return for a line break, and the lines would no longer match the file's.
  if (typeof grammar !== 'object' || !small || /\r(?!\n)/.test(text)) {
    return lines.map((line) => [{ at: 0, text: line, kind: '' }]);
  }
  return normalizeTokens(Prism.tokenize(text, grammar)).map((tokens) => {
    let at = 0;
    return tokens
      .filter(({ content, empty }) => content !== '' && !empty)
      .map(({ content, types }) => {
        at += content.length;
        return { at: at - content.length, text: content, kind: `t-${types.at(-1)}` };
      });
  });
}

/** The part of a line between two columns. */
export function slice(pieces: Piece[], from: number, to: number): Piece[] {
  return pieces
    .filter(({ at, text }) => at < to && at + text.length > from)
    .map(({ at, text, kind }) => ({ at: Math.max(at, from), text: text.slice(Math.max(0, from - at), to - at), kind }));
}
