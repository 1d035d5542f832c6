import { diffArrays } from 'diff';
import { mentions, nameOf } from './request.js';

/** Patterns, not parsers, since they serve every language. What they miss is still missed as a passage. */
const definitions = [
  /^\s*(?:[\w()]+ ){0,4}?(?:def|defp|class|function\*?|func|fn|fun|sub|interface|struct|enum|trait|module) +(?:\([^)]*\) *)?(?:\w+[.:])?([\w$]+)/,
  /^(?:export )?(?:const|let|var|type) +([\w$]+)/,
  /^([A-Z][A-Z\d_]+) *=/,
  /^\s*(?:[\w<>[\]*:,]+ ){0,5}\*?(?!(?:if|for|while|switch|catch|return|function)\b)([\w$-]+) ?\([^;'"]*\)[^;()=]*\{/,
];
const key = /^\s*(?:\[+([^\]",]+)\]+$|["']?([\w.$@/-]+)["']? *[:=])/;
const heading = /^#{1,6} +(.+)/;
const comment = /^(?:#|\/\/|\{?\/\*|\*|<!--|--\s|;)/;
const imports = /^(?:import|from|use|using) |\brequire\(/;
const entryPoint = /^if __name__ ?==|^main\(/m;
const elisions = [
  /^\W*(?:\.\.\.|…)\W*$/,
  /\b(?:rest|remainder) of (?:the |your )?(?:\w+ )?(?:code|file|class|function|method|program|script|implementation|module|logic|test|config|\w+\W*$)/i,
  /\b(?:rest|remaining|other|existing|previous|everything else|code|methods|functions|imports)\b(?: \w+){0,4}\W+(?:unchanged|omitted|the same|as before|as is\b|here\W*$)/i,
  /(?:\.\.\.|…)\W*(?:\w+ )?(?:rest|existing|previous|other|remaining|same|unchanged)\b/i,
  /^\W*(?:keep )?(?:existing|previous|other|remaining) (?:code|methods|functions|imports)\W*$/i,
  /^\W*(?:unchanged|same as (?:before|above)|no changes?(?: here| needed)?)\W*$/i,
];

type Kind = 'code' | 'data' | 'prose';

export function kindOf(path: string): Kind {
  if (/\.(?:mdx?|markdown|txt|rst|adoc|tex|[ct]sv|jsonl|html?|xml)$|^(?:[A-Z]+|\.\w*ignore)$/.test(nameOf(path)))
    return 'prose';
  return /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|example)$/.test(path) ? 'data' : 'code';
}

interface Line {
  text: string;
  indent: number;
  words: string[];
  /** The function, key or heading that it opens. */
  name: string | undefined;
  isComment: boolean;
}

const wordsOf = (text: string): string[] => text.match(/\p{Script=Han}|[\p{L}\p{N}_$]+/gu) ?? [];

export function linesOf(text: string, kind: Kind): Line[] {
  const patterns = { code: definitions, data: [key], prose: [heading] }[kind];
  const lines = text.split('\n').flatMap((line) => {
    // Each key of JSON counts as a line, however it is laid out.
    const [first = '', ...rest] = kind === 'data' ? line.split(/(?<=[{,]) *(?="[^"]{1,200}" *:)/) : [line];
    return [first, ...rest.map((part) => ' '.repeat(first.search(/\S/) + 1) + part)];
  });
  return lines.flatMap((line) => {
    const [text, words] = [line.trim(), wordsOf(line)];
    if (words.length === 0 && !/\.\.\.|…/.test(text)) return [];
    const isComment = kind !== 'prose' && comment.test(text);
    const found = isComment ? [] : patterns.flatMap((pattern) => pattern.exec(line.slice(0, 200))?.slice(1) ?? []);
    return { text, indent: line.search(/\S/), words, name: found.find(Boolean), isComment };
  });
}

/** Each run of old lines that is gone, with the lines that stand in its place. */
function hunksOf(old: Line[], next: Line[]): { removed: Line[]; added: Line[] }[] {
  const [before, after] = [old.map(({ text }) => text), next.map(({ text }) => text)];
  const parts = diffArrays(before, after, { maxEditLength: 2000 });
  if (!parts) {
    const [was, is] = [new Set(before), new Set(after)];
    return [{ removed: old.filter(({ text }) => !is.has(text)), added: next.filter(({ text }) => !was.has(text)) }];
  }
  const hunks: { removed: Line[]; added: Line[] }[] = [{ removed: [], added: [] }];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (removed) hunks.at(-1)?.removed.push(...old.slice(from, from + count));
    else if (added) hunks.at(-1)?.added.push(...next.slice(to, to + count));
    else hunks.push({ removed: [], added: [] });
    if (!added) from += count;
    if (!removed) to += count;
  }
  return hunks;
}

export interface Comparison {
  kind: Kind;
  old: Line[];
  next: Line[];
  hunks: { removed: Line[]; added: Line[] }[];
}

export function compare(path: string, before: string, after: string): Comparison {
  const kind = kindOf(path);
  const [old, next] = [linesOf(before, kind), linesOf(after, kind)];
  return { kind, old, next, hunks: hunksOf(old, next) };
}

/** The remark that stands where content was left out. The same words beside new code are only a comment. */
export function elisionIn({ hunks }: Comparison): string | undefined {
  const isRemark = ({ text, isComment }: Line): boolean =>
    (isComment || /^(?:pass +#|<!--|[[(]|\.\.\.|…)/.test(text)) &&
    text.length <= 160 &&
    elisions.some((pattern) => pattern.test(text));
  return hunks.flatMap(({ removed, added }) => {
    const content = (lines: Line[]): number => lines.filter((line) => !line.isComment && !isRemark(line)).length;
    return content(removed) > content(added) ? added.filter(isRemark) : [];
  })[0]?.text;
}

/** What the files of a change gain between them: content that has moved, or was only formatted, is not lost. */
export function gainsOf(comparisons: Iterable<Comparison>): { names: Set<string>; words: Map<string, number> } {
  const added = [...comparisons].flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.added));
  return { names: new Set(added.flatMap(({ name }) => name ?? [])), words: tally(added) };
}

const size = (lines: Line[]): number => lines.flatMap(({ words }) => words).length;

function tally(lines: Line[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of lines.flatMap(({ words }) => words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function shareKept(lines: Line[], available: Map<string, number>): number {
  let [kept, all] = [0, 0];
  for (const [word, count] of tally(lines))
    [kept, all] = [kept + Math.min(count, available.get(word) ?? 0), all + count];
  return all === 0 ? 1 : kept / all;
}

/** Whether a command only put some words for others, line for line, as in a rename. */
export function isSubstitution({ old, next }: Comparison): boolean {
  return old.length === next.length && shareKept(old, tally(next)) >= 0.5;
}

/** The lines that belong to the definition, key or heading at `index`. */
function bodyOf(lines: Line[], index: number, kind: Kind): Line[] {
  const head = lines[index] as Line;
  const ends = ({ name, indent, text }: Line): boolean => {
    if (kind === 'prose') return Boolean(name);
    return head.text.startsWith('[') ? text.startsWith('[') : indent <= head.indent && !/^(?:end\b|[)}-])/.test(text);
  };
  let end = index + 1;
  while (end < lines.length && !ends(lines[end] as Line)) end++;
  return lines.slice(index + 1, end);
}

/** The definitions that hold only a remark or a placeholder. That tells an elision in any human language. */
function hollowIn(lines: Line[]): string[] {
  const isFiller = ({ text, isComment }: Line): boolean => isComment || /^(?:pass\b|\.\.\.|…|end$)/.test(text);
  return lines.flatMap(({ name, text }, index) => {
    if (!name) return [];
    // The lines of a /** comment are indented, though they belong to what follows.
    const body = bodyOf(lines, index, 'code').filter((line) => !line.text.startsWith('*'));
    return (body.length > 0 ? body.every(isFiller) : /[:{] *(?:\.\.\.|pass)[ }]*$/.test(text)) ? name : [];
  });
}

const shapeOf = ({ text, indent }: Line): string =>
  indent + text.replace(/"[^"]*"|'[^']*'|[\w./-]+/g, 'w').replace(/,$/, '');

/** The lines of code that are data: outside any function, and shaped like their neighbour, as fields, routes and rules are. */
function entriesOf(lines: Line[]): Set<Line> {
  const entries = new Set<Line>();
  const above: Line[] = [];
  for (const line of lines.filter(({ isComment }) => !isComment)) {
    let sibling: Line | undefined;
    while ((above.at(-1)?.indent ?? -1) >= line.indent) sibling = above.pop();
    const inFunction = above.some(({ text }) => /^(?!class ).*\)|^(?:def|if|for|while)\b/.test(text));
    if (sibling && !inFunction && shapeOf(sibling) === shapeOf(line)) entries.add(sibling).add(line);
    above.push(line);
  }
  return entries;
}

/**
 * What a new version lacks: definitions, keys and headings by name, and other passages by their first words.
 * `asked` holds the words in which the request says what goes, and `named` those of the model.
 */
export function lostFrom(
  { kind, old, next, hunks }: Comparison,
  gains: ReturnType<typeof gainsOf>,
  asked: string,
  named: readonly string[],
): string[] {
  const spoken = (text: string): string => ` ${wordsOf(text).join(' ').toLowerCase()} `;
  // getName may become get_name.
  const plain = (name = ''): string => name.replace(/[_-]/g, '').toLowerCase();
  // Two classes may each have a method of one name, so in code only a new line makes up for one that went.
  const kept = new Set([...gains.names, ...(kind === 'code' ? [] : next.map(({ name }) => name))].map(plain));
  const wasHollow = new Set(hollowIn(old));
  const emptied = new Set(kind === 'code' ? hollowIn(next).filter((name) => !wasHollow.has(name)) : []);
  const removed = new Set(hunks.flatMap((hunk) => hunk.removed));
  const lost: string[] = [];
  // Lines within something that goes by name are not counted again.
  const settled = new Set<Line>();
  for (const [index, line] of old.entries()) {
    if (!line.name || settled.has(line)) continue;
    if (!emptied.has(line.name) && (!removed.has(line) || kept.has(plain(line.name)))) continue;
    const body = bodyOf(old, index, kind);
    const renamed =
      body.length > 0 &&
      !body.some((one) => removed.has(one)) &&
      hunks.some((hunk) => hunk.removed.includes(line) && hunk.added.some(({ name }) => name));
    for (const one of [line, ...body]) settled.add(one);
    if (kind !== 'code' && shareKept([line, ...body], gains.words) === 1) continue;
    const name = spoken(line.name);
    const meant = kind === 'prose' ? spoken(asked).includes(name) : mentions(asked, line.name);
    if (!renamed && !meant && !named.some((given) => spoken(given).includes(name))) lost.push(line.name);
  }

  const entries = kind === 'code' ? entriesOf(old) : new Set();
  const onlyImports = old.every(({ text, isComment }) => isComment || imports.test(text));
  const counts = (line: Line): boolean =>
    !settled.has(line) &&
    !(kind === 'code' && (line.isComment || (imports.test(line.text) && !onlyImports) || line.text.startsWith('@')));
  const topics = new Set(wordsOf(asked.toLowerCase()).filter((word) => word.length > 3));
  for (const hunk of hunks) {
    const remarks = hunk.removed.filter((line) => line.isComment && !settled.has(line));
    const stripped =
      remarks.length >= 3 &&
      !/comment/i.test(asked) &&
      !hunk.added.some(({ isComment }) => isComment) &&
      !hunk.removed.some((line) => settled.has(line));
    const gone = hunk.removed.filter((line) => counts(line) || (stripped && line.isComment));
    const [first] = gone;
    if (!first || shareKept(gone, gains.words) >= 0.7) continue;
    const added = hunk.added.filter((line) => !line.isComment).length;
    const replaced = hunk.removed.length === old.length && shareKept(gone, tally(hunk.added)) < 0.3;
    // Code shrinks in an ordinary fix. Data and prose seldom do.
    const missing =
      kind === 'code'
        ? stripped ||
          gone.filter((line) => entries.has(line)).length >
            hunk.added.filter((line) => line.indent <= first.indent).length ||
          gone.length >= (added === 0 ? 3 : added * 2 + 5) ||
          (added === 0 && gone.some(({ indent }) => indent === 0)) ||
          (replaced && gone.length > added)
        : gone.length > added ||
          size(gone) > size(hunk.added) * 2 + 15 ||
          replaced ||
          (gone.length >= 3 && !first.name && shareKept(gone, tally(hunk.added)) < 0.3);
    const meant =
      gone.filter(({ words }) => words.some((word) => topics.has(word.toLowerCase()))).length * 2 >= gone.length;
    const confirmed = named.some(
      (given) => wordsOf(given).length > 0 && gone.some(({ text }) => spoken(text).includes(spoken(given))),
    );
    if (missing && !meant && !confirmed)
      lost.push(first.text.split(/[,`]/)[0]?.split(/\s+/).slice(0, 8).join(' ') || first.text);
  }
  return [...new Set(lost)];
}

/** Why a new version of a small program is only a piece of one. A fresh start that stands alone is welcome. */
export function whyFragment(
  { kind, old, next }: Comparison,
  before: string,
  after: string,
  elsewhere: Set<string>,
): string | undefined {
  if (kind !== 'code') return undefined;
  const [was, is] = [old, next].map(
    (lines) => new Set(lines.flatMap(({ name, text }) => (name && !/^[A-Z\d_]+ *=/.test(text) ? name : []))),
  ) as [Set<string>, Set<string>];
  const dropped = [...was].filter((name) => !is.has(name));
  const lost = dropped.filter((name) => !elsewhere.has(name));
  const short = after.length < before.length * 0.6 && (lost.length > 0 || dropped.length === 0);
  const standsAlone = entryPoint.test(after) && is.size > 0;
  const uses = Array.from(after.matchAll(/(?<![\w$.])([\w$]+)(\()?/g));
  const onlyCalled = (name: string): boolean =>
    [...new Set(uses.filter(([, word]) => word === name).map(([, , call]) => call ?? 'bound'))].join() === '(';
  const broken = !/^from \S+ import \*/m.test(after) && lost.some(onlyCalled);
  if (broken || (short && !standsAlone && lost.length * 2 > was.size))
    return `drops ${lost.slice(0, 6).join(', ')}${lost.length > 6 ? ' and more' : ''}`;
  const [imported, importing] = [old, next].map((lines) => lines.some(({ text }) => imports.test(text)));
  const lostStart =
    entryPoint.test(before) && !entryPoint.test(after) && (!importing || [...is].some((name) => was.has(name)));
  const tiny = next.length * 5 <= old.length || (imported && !importing && after.length < before.length * 0.3);
  const quotes =
    next.length * 2 <= old.length && next.every(({ text, isComment }) => isComment || before.includes(text));
  return short && (lostStart || (tiny && !standsAlone) || quotes) ? 'holds only a part of the file' : undefined;
}

export function startsIndented(lines: Line[]): boolean {
  return (lines.find(({ isComment }) => !isComment)?.indent ?? 0) > 0;
}
