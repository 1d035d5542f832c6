import { normalizeTokens, Prism } from 'prism-react-renderer';
import { type Piece, plain } from './pieces.js';

/** Some grammars take quadratic time, so larger text stays plain. */
const [mostChars, longestLine] = [60_000, 1000];

/** `language` is a fence's tag or a file's path. */
export function highlight(text: string, language: string): Piece[][] {
  const name = language.split('.').at(-1)?.toLowerCase() ?? '';
  const grammar = Prism.languages[/^[cm][jt]s$/.test(name) ? name.slice(1) : name];
  const small = text.length <= mostChars && text.split('\n').every((line) => line.length <= longestLine);
  // Prism would take a lone carriage return for a line break, and the lines would no longer match the file's.
  if (typeof grammar !== 'object' || !small || /\r(?!\n)/.test(text)) return plain(text);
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
