import { knownLanguage, languages } from '../toolchains/index.js';
import { firstMention } from '../toolchains/requested.js';

const lettersOf = (name: string, title: string): string =>
  knownLanguage(name)?.spelling ?? title.replaceAll('+', '\\+');

const spellingOf = (name: string, title: string): string =>
  `(?<![\\w.-])(?:${lettersOf(name, title)})(?![\\w+#]|\\.\\w|-(?!based)\\w)`;

/** Libraries that settle the language. */
const libraries = languages.flatMap(({ name, libraries }): [string, RegExp][] =>
  libraries ? [[name, libraries]] : [],
);

function earliest(text: string, patterns: [string, RegExp][]): string[] {
  return patterns
    .map(([name, pattern]) => ({ name, at: firstMention(text, pattern) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at)
    .map(({ name }) => name);
}

/** TypeScript is often named beside Node, and HTML beside the language that serves it. */
function settle(names: string[]): string | null {
  const [first] = names;
  if (first === 'javascript' && names.includes('typescript')) return 'typescript';
  if (first === 'web') return names.find((name) => !['web', 'javascript', 'typescript'].includes(name)) ?? 'web';
  return first ?? null;
}

const bare = languages.map(({ name, title }): [string, RegExp] => {
  // "Go with Python" and "Plan C" name no language.
  const guard = name === 'go' ? '(?! (?:with|for|ahead|to)\\b)' : '';
  const lead = title.length === 1 ? '(?<=^|[:>(*] ?|\\b(?:[Ii]n|[Uu]se|[Uu]sing|with|is|be) )' : '';
  return [name, new RegExp(lead + spellingOf(name, title) + guard, 'gm')];
});

/** The language that a design decision names, such as "Python 3 with Tkinter". */
export function namedLanguage(text: string): string | null {
  const whole = knownLanguage(text.slice(0, 60).replace(/[*`"']|\.\s*$/g, ''));
  if (whole && text.length <= 60) return whole.name;
  const names = earliest(text, [...bare, ...libraries]);
  const named = settle(names);
  const onNode = /\b(?:node|express|fastify)/i.test(text);
  if (named === 'javascript' && !onNode && (names.includes('web') || /\bbrowser\b/i.test(text))) return 'web';
  return named === 'web' && onNode ? settle(names.filter((name) => name !== 'web')) : named;
}

const product =
  '(?:program|script|app|application|tool|CLI|utility|server|service|API|game|library|module|package|project|command|backend|implementation)';
const between = '(?:(?:command-line|console|terminal|web|REST|HTTP|JSON|desktop|GUI|Express|Flask|Tkinter) ){0,3}';
/** What follows a language's name when it is the subject matter: "in Python files", "in HTML tags". */
const asData =
  '(?! (?:source|files?|code|comments?|tags?|syntax|style|format|notation|projects|strings?|identifiers?|major|minor|tournaments?|games)\\b)';

const stating = languages
  .filter(({ name }) => name !== 'web')
  .map(({ name, title }): [string, RegExp] => {
    const word = spellingOf(name, title);
    const isOrdinaryWord = title.length === 1 || ['go', 'java', 'julia', 'ruby', 'dart', 'swift'].includes(name);
    const before = isOrdinaryWord
      ? `(?:${product}|[Ww]rit(?:e|ten)(?: it| this)?|[Ii]mplement(?:ed| it)?|built) in |[Ll]anguage: ?|[Uu]s(?:e|ing) `
      : '(?:[Ii]n|[Uu]s(?:e|ing)|[Ww]ith) (?:plain |pure |vanilla |modern )?|[Ll]anguage: ?';
    const forms = [
      `(?<=\\b(?:${before}))${word}${asData}`,
      // "A calculator in go", as against "the cities in Java".
      `(?<=^${title.length === 1 ? '(?:[Ww]rite|[Mm]ake|[Bb]uild|[Cc]reate) ' : ''}(?:(?!of |for |that |to )[\\w-]+ ){1,8}in )(?:${word}|${name.replaceAll('+', '\\+')}(?![\\w+#]))${asData}(?=[.,:;!]|$| (?:with|that|which|using|where)\\b)`,
      // "In" and "with" as French, Spanish, Portuguese, German, Russian, Chinese and Japanese say them.
      `(?<=(?:\\b(?:en|em|avec|mit)|на) |用 ?)${word}${title.length === 1 ? '(?= ?语言)' : ''}|${word} ?で(?=[^あすき])(?!書かれ)`,
      `(?<!\\b(?:of|reads?|given|takes|parses?|in) (?:an? |the )?)${word}(?:-based)? ${between}${name === 'go' || name === 'dart' ? product.replace('game|', '') : product}\\b`,
      ...(title.length > 1 ? [`(?<=\\()${word}(?=[,;)])`] : []),
      ...(isOrdinaryWord ? [] : [`(?<=^|\\. )${word}(?=[:,.]| only\\b)`]),
      ...(title.length > 1 ? [`(?<=^In )${word}(?=,)`] : []),
      ...(name === 'javascript' ? ['(?<=\\b(?:for|on) )Node(?:\\.js)?\\b(?! [A-Z])'] : []),
    ];
    return [name, new RegExp(forms.join('|'), 'gm')];
  });

/** The language that a requirement asks to be written in, as against one that it merely talks about. */
export function statedLanguage(prose: string): string | null {
  // Each pattern takes milliseconds to compile, so only those of the languages that the text spells are used.
  const spelt = languages.filter(({ name, title }) => new RegExp(lettersOf(name, title), 'i').test(prose));
  const patterns = stating.filter(([name]) => spelt.some((language) => language.name === name));
  return settle(earliest(prose, patterns)) ?? settle(earliest(prose, libraries));
}
