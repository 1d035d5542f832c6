/** The text before a name that rules it out, as in "without Flask" or "do not use React or Vue". */
const refusal =
  /\b(?:no|not|never|without|avoid|instead of|rather than|unlike|don['’]t)(?: (?:use|using|need|needing|want|require|requiring|import|importing|install|installing|rely|relying|depend|depending|on|in|with|any|the|an?))*(?: [\w.#+-]+(?:,| or| nor|, or))* [`"']?$/i;

function isRefused(text: string, index: number): boolean {
  return refusal.test(text.slice(Math.max(0, index - 80), index));
}

/** The first place where a global pattern matches and is not ruled out, or -1. */
export function firstMention(text: string, pattern: RegExp): number {
  for (const match of text.matchAll(pattern)) if (!isRefused(text, match.index)) return match.index;
  return -1;
}

/** Around a name: it is only allowed, one of several, a comparison, an example, or banned after it. */
const optionalBefore =
  /(?:\b(?:(?:may|can|could|might|free to) use|(?:libraries|packages|frameworks?|something) (?:like|such as)|e\.g\.?|for example|similar to|optionally|or|ohne|keine?|sans|sin)[,:]?(?: [\w.-]+(?:,| and| or| oder))*) [`"']?$/i;
const optionalAfter =
  /^[`"']?(?: (?:or|does)\b| (?:is|are) (?:not|optional|allowed|fine|available|unavailable|forbidden)\b| (?:isn|aren)['’]t| must not\b| if (?:you|it|needed|available)\b| ?(?:は|を)(?:使わ|使用しな))/i;

/** A program without a demanded package fails, so a name in doubt demands nothing. */
function demands(text: string, pattern: RegExp): boolean {
  return [...text.matchAll(pattern)].some(({ 0: name, index }) => {
    const [before, after] = [text.slice(Math.max(0, index - 80), index), text.slice(index + name.length).slice(0, 40)];
    return !refusal.test(before) && !optionalBefore.test(before) && !optionalAfter.test(after);
  });
}

/** The frameworks for pages that a text asks for. */
export function pageFrameworksIn(text: string): string[] {
  return requestedIn(
    text,
    {
      svelte: 'svelte',
      sveltekit: 'sveltekit',
      next: 'next\\.?js',
      nuxt: 'nuxt',
      tailwind: 'tailwind(?:css)?',
      vite: '(?:with|using|on|a) vite',
    },
    ['react', 'vue', 'angular'],
  );
}

/**
 * The packages that a text asks for. `distinct` names can mean nothing else. `ordinary` names are also English
 * words ("a flask of water", "express it in cents"), so they need wording that shows a library is meant.
 */
export function requestedIn(text: string, distinct: Record<string, string>, ordinary: string[]): string[] {
  const plain = Object.entries(distinct).filter(([, words]) => demands(text, new RegExp(`\\b(?:${words})\\b`, 'gi')));
  const meant = ordinary.filter((word) => {
    const capital = word.charAt(0).toUpperCase() + word.slice(1);
    const forms = [
      `(?<=\\b(?:[Uu]sing|[Uu]ses?|[Ww]ith|[Ii]n|on|and) )${capital}\\b(?! [A-Z][a-z])`,
      `(?<=\\b(?:[Uu]sing|[Uu]ses?|[Ww]ith) )\`?${word}\`?(?=[.,;:)]|$| (?:and|to|for)\\b)`,
      `\\b(?:${word}|${capital})\`?(?:\\.?js\\b| (?:library|package|module|framework)\\b)`,
      `\\b${capital}(?: \\d| ?[+/] ?\\w+)?(?: (?:REST|JSON|HTTP|web))* (?:app|application|API|server|service|backend|site|website|CLI)\\b`,
      `(?<=^(?:An?|(?:Write|Build|Create|Make) an?) (?:[a-z]+ )?)${capital}(?=(?:-based)? (?!of\\b)[a-z])`,
      ...(word === 'flask' || word === 'express' ? [`\\b${word} (?:app|api|API|server|backend)\\b`] : []),
    ];
    return demands(text, new RegExp(forms.join('|'), 'gm'));
  });
  return [...plain.map(([name]) => name), ...meant].sort();
}
