import { knownByPath } from './names.js';

const fileName = /(?<![\w./\\-])(?:\.\/)?((?:\w[\w-]{0,60}\/){0,6}\w[\w-]{0,60}\.[A-Za-z][a-z\d]{0,5})(?![\w/-]|\.\w)/g;
const libraryName = /^(?:node|express|vue|react|next|nuxt|three|chart|d3|p5|moment|nest|discord)\.(?:js|py)$/i;

/** Words just before a file's name that make it the program, surest first. */
const leads = [
  /\b(?:python3?|node|tsx|ts-node|go run|ruby|php|perl|lua) $/,
  /\b(?:entry(?: point| file)?|main file|(?:program|script|tool|app) (?:called|named)|(?:runs?|starts?|started) (?:as|at|from|with)|call it|name it)(?: is| should be| must be)?:? [`"']?$/i,
  /(?:^|[.!?\n] ?|\b[Pp]lease )(?:[Ww]rite|[Cc]reate|[Bb]uild|[Mm]ake|[Ii]mplement|I need|I want)(?: me)?(?: an? (?:\w+ )?(?:script|program|tool|file),?)? [`"']?$/,
];
const acts = /^[`"']? (?:takes|reads|prints|gets|should|must|accepts)\b/;

/** The file that a requirement names as the program, as against files that the program reads or writes. */
export function namedEntry(text: string, fits: (path: string) => boolean): string | null {
  let best: { path: string; rank: number } | null = null;
  for (const match of text.matchAll(fileName)) {
    const path = match[1] ?? '';
    const known = knownByPath(path);
    if (!known || !fits(path) || libraryName.test(path) || /\.(?:css|h|hpp)$|(?:^|\/)test_|[._]test\./.test(path))
      continue;
    const before = text.slice(Math.max(0, match.index - 60), match.index);
    const end = match.index + match[0].length;
    const cues = [
      ...leads.map((lead) => lead.test(before)),
      acts.test(text.slice(end, end + 20)),
      path === known.entry && known.name !== 'web',
    ];
    const rank = cues.indexOf(true);
    if (rank >= 0 && (best === null || rank < best.rank)) best = { path, rank };
  }
  return best?.path ?? null;
}
