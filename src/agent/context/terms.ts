const filler = new Set(
  `the and for are but not you all any can had has have her his its our out was were who why how what when where which
  with this that these those they them then than there their from into just like also only some such very will would should
  could been being does did doesn don isn didn get gets got use used using want need please now still instead after before
  about because while even here one two too way give gives make makes seem seems expect expected example`.split(/\s+/),
);
const mostTerms = 80;
const mostPhrases = 20;

/** A word's start, so that "parsing" finds "parse" and "parser". */
function stemOf(word: string): string {
  const stem = word.replace(/(?:ations?|ings?|ies|ied|ers?|ed|es|ly|[sey])$/, '').replace(/([^aeiouls])\1$/, '$1');
  return stem.length >= 4 ? stem : word.replace(/(?<=...)(?<!s)s$/, '');
}

/** The stems of a request's telling words, with identifiers taken apart. */
export function termsOf(request: string): string[] {
  const spaced = request.replace(/([a-z\d])([A-Z])/g, '$1 $2').toLowerCase();
  const words = (spaced.match(/\p{L}{3,40}/gu) ?? []).filter((word) => !filler.has(word));
  return [...new Set(words.map(stemOf))].slice(0, mostTerms);
}

/** Counts the terms that start a word, or a part of an identifier, in a text. */
export function termCounter(terms: string[]): (text: string) => Map<string, number> {
  const pattern = new RegExp(terms.toSorted((a, b) => b.length - a.length).join('|') || '(?!)', 'gi');
  const isLower = (code: number): boolean => code >= 97 && code <= 122;
  const isUpper = (code: number): boolean => code >= 65 && code <= 90;
  return (text) => {
    const counts = new Map<string, number>();
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [before, first] = [text.charCodeAt(match.index - 1), text.charCodeAt(match.index)];
      const opens = isUpper(first) && (isLower(before) || isLower(text.charCodeAt(match.index + 1)));
      if ((isLower(before) || isUpper(before)) && !opens) continue;
      const term = match[0].toLowerCase();
      counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return counts;
  };
}

/** The words that are written as code: called, quoted, dotted, or in a case that prose does not have. */
export function identifiersOf(request: string): Set<string> {
  const words = [...request.matchAll(/[A-Za-z_$][\w$]*/g)].filter(({ 0: word, index }) => {
    const [before, after] = [request[index - 1] ?? '', request[index + word.length] ?? ''];
    return /_|[a-z][A-Z]/.test(word) || /[.`]/.test(before) || /[(`]/.test(after);
  });
  return new Set(words.map(([word]) => word));
}

/** Quoted text and error messages, which may stand in the code word for word. */
export function phrasesOf(request: string): string[] {
  const quoted = request.matchAll(/"([^"\n]{8,200})"|`([^`\n]{8,200})`|(?:Error|Exception): ([^\n'"\d:(]{8,200})/g);
  return [...new Set([...quoted].map(([, a, b, c]) => (a ?? b ?? c ?? '').trim()))].slice(0, mostPhrases);
}
