/** A stretch of one line in one colour. */
export interface Piece {
  /** Its column, from 0. */
  at: number;
  text: string;
  kind: string;
}

export const plain = (text: string): Piece[][] => text.split('\n').map((line) => [{ at: 0, text: line, kind: '' }]);

/** The part of a line between two columns. */
export function slice(pieces: Piece[], from: number, to: number): Piece[] {
  return pieces
    .filter(({ at, text }) => at < to && at + text.length > from)
    .map(({ at, text, kind }) => ({ at: Math.max(at, from), text: text.slice(Math.max(0, from - at), to - at), kind }));
}
