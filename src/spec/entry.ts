import { languageOfPath } from '../toolchains/index.js';

const fileName = /(?<![\w./\\-])(?:\.\/)?((?:\w[\w-]{0,60}\/){0,6}\w[\w-]{0,60}\.[A-Za-z][a-z\d]{0,5})(?![\w/-]|\.\w)/g;
const libraryName = /^(?:node|express|vue|react|next|nuxt|three|chart|d3|p5|moment|nest|discord)\.(?:js|py)$/i;

/** Words just before a file's name that make it the program, surest first. */
const leads = [
  /\b(?:python3?|node|tsx|ts-node|go run|ruby|php|perl|lua) $/,
  /\b(?:entry(?: point| file)?|main file|(?:program|script|tool|app) (?:called|named)|(?:runs?|starts?|started) (?:as|at|from|with)|call it|name it)(?: is| should be| must be)?:? [`"']?$/i,
  /(?:^|[.!?\n] ?|\b[Pp]lease )(?:[Ww]rite|[Cc]reate|[Bb]uild|[Mm]ake|[Ii]mplement|I need|I want)(?: me)?(?: an? (?:\w+ )?(?:script|program|tool|file),?)? [`"']?$/,
];
const acts = /^[`"']? (?:takes|reads|prints|gets|should|must|accepts)\b/;

/** Weaker than the language's usual entry, since a helper module may be introduced in the same way. */
const hints = [
  /\b(?:(?:save|store) (?:it|this|the (?:code|program|script)) (?:as|in|to)|(?:put|keep) (?:it|everything|(?:all )?the code) in(?:to)?|(?:single|one) (?:Python |source )file,?(?: called| named)?|everything in (?:a single|one) file,?(?: called| named)?) [`"']?$/i,
  /^(?:please )?(?:(?!an? )\p{L}+ ){0,2}(?:an?|eine?n?|une?) (?:(?!with |that |for |of |to )[\p{L}-]+[ -]){0,3}(?:app|server|tool|library|module?|s[ck]ript|programm?[ae]?)(?:,| in| called| named| namens)? [(`"']{0,2}$/iu,
];
const isMade = /^[`」]? ?(?:という(?:名前|プログラム|スクリプト)|を(?:作|書い|実装))/;

const moduleRun = /\bpython3? -m ([a-z_]\w{0,60}(?:\.[a-z_]\w{0,60}){0,6})/gi;
const toolModule =
  /^(?:pip|venv|pytest|unittest|doctest|http|json|flask|uvicorn|gunicorn|django|streamlit|mypy|ruff|black|flake8|pylint|coverage|build|timeit|pdb|cProfile|py_compile)(?:\.|$)/;

/** The file that `python -m name` starts. */
function moduleEntry(text: string): string | null {
  const name = [...text.matchAll(moduleRun)].map((match) => match[1] ?? '').find((each) => !toolModule.test(each));
  if (!name) return null;
  const path = name.replaceAll('.', '/');
  const isPackage = text.includes('__main__.py') || (path === name && /\bpackage\b/i.test(text));
  return isPackage && !text.includes(`${path}.py`) ? `${path}/__main__.py` : `${path}.py`;
}

/** The requirement opens by asking for code to import, not for a program to run. */
export function asksForLibrary(text: string): boolean {
  return /^(?:\w+ ){0,3}an? (?:small |tiny |simple )?(?:(?:Python|JavaScript|TypeScript|Node\.js) (?:library|module)(?:[,:]| (?:that|which|for|to|with|named|called)\b)|(?:\S+ )?(?:library|module),? (?:named |called |in )?`?[\w/]+\.(?:py|m?js|ts)\b)/i.test(
    text.trimStart().slice(0, 200),
  );
}

/** The file that a requirement names as the program, as against files that the program reads or writes. */
export function namedEntry(text: string, fits: (path: string) => boolean): string | null {
  let best: { path: string; rank: number } | null = null;
  for (const match of text.matchAll(fileName)) {
    const path = match[1] ?? '';
    const known = languageOfPath(path);
    if (!known || !fits(path) || libraryName.test(path) || /\.(?:css|h|hpp)$|(?:^|\/)test_|[._]test\./.test(path))
      continue;
    const before = text.slice(Math.max(0, match.index - 60), match.index);
    const end = match.index + match[0].length;
    const cues = [
      ...leads.map((lead) => lead.test(before)),
      acts.test(text.slice(end, end + 20)),
      path === known.entry && known.name !== 'web',
      known.name !== 'web' && (hints.some((hint) => hint.test(before)) || isMade.test(text.slice(end, end + 20))),
    ];
    const rank = cues.indexOf(true);
    if (rank >= 0 && (best === null || rank < best.rank)) best = { path, rank };
  }
  const module = best !== null && best.rank < 2 ? null : moduleEntry(text);
  return module !== null && fits(module) ? module : (best?.path ?? null);
}
