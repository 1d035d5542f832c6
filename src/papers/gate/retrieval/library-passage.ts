import { distance } from 'fastest-levenshtein';
import type { ApiAnswer, ApiItem } from '../../../toolchains/api.js';
import type { Passage } from '../events.js';
import { clip, firstSentence, summarize } from './summary.js';
import { bestMatches } from './words.js';

const signatureChars = 200;
const docChars = 320;
const memberDocChars = 130;

function heading(name: string, { signature }: ApiItem): string {
  return name + clip(signature, signatureChars);
}

function memberLine(owner: ApiItem, member: ApiItem): string {
  const doc = firstSentence(member.doc, memberDocChars);
  // Where there is no signature to read, the docstring usually begins with one.
  if (member.signature === '' && doc.startsWith(`${member.name}(`))
    return `${owner.name}.${summarize(member.doc, '', memberDocChars * 1.5).replaceAll('\n', ' ')}`;
  return heading(`${owner.name}.${member.name}`, member) + (doc && `: ${doc}`);
}

function matching(members: ApiItem[], wanted: string): ApiItem[] {
  const usable = members.filter(({ name }) => !/(?:^e|E)rror$/.test(name));
  // A constant has no words but its name, and tells less than a function with as good a match.
  return bestMatches(usable, wanted, ({ name, doc, signature }) =>
    signature.startsWith(' = ') ? { text: name } : { name, text: doc.slice(0, 300) },
  );
}

/** A made-up name is a misspelling or a description of what was wanted, so both kinds of neighbour are offered. */
function nearest(members: ApiItem[], missing: string, wanted: string): ApiItem[] {
  const plain = (name: string): string => name.toLowerCase().replaceAll('_', '');
  const gap = ({ name }: ApiItem): number => distance(plain(name), plain(missing));
  const bySpelling = members.toSorted((a, b) => gap(a) - gap(b));
  const misspelt = bySpelling.filter((member) => gap(member) <= missing.length / 4).slice(0, 2);
  const near = [...new Set([...misspelt, ...matching(members, missing), ...matching(members, wanted)])];
  return near.length > 0 ? near : bySpelling;
}

/** A few exact lines on one symbol, chosen by the `wanted` words. Null where the library has nothing to say. */
export function libraryPassage({ found, missing, members }: ApiAnswer, wanted: string): Passage | null {
  const lines = (items: ApiItem[], count: number): string[] =>
    items.slice(0, count).map((member) => memberLine(found, member));
  if (missing) {
    const title = `${found.name}.${missing}`;
    const real = lines(nearest(members, missing, wanted), 4);
    const text = [`${title} does not exist.${real.length > 0 ? ' The nearest that do:' : ''}`, ...real].join('\n');
    return { source: 'library', title, text };
  }
  // The symbol's own name is in the query, and would match every member that mentions it.
  const others = wanted
    .split(' ')
    .filter((word) => word !== found.name)
    .join(' ');
  const isModule = members.length > 0 && found.signature === '';
  const doc = summarize(found.doc, others, docChars);
  const best = lines(matching(members, others), isModule ? 5 : 3);
  const text = [isModule ? '' : heading(found.name, found), doc, ...best].filter(Boolean).join('\n');
  return text === '' || text === found.name ? null : { source: 'library', title: found.name, text };
}
