const negation = /\b(?:not|never|without|keep|leave|except|follow|according)\b|n['’]t\b/i;

/** The clauses of a request, each up to the word that forbids or spares something. */
export function clausesOf(request: string): string[] {
  return request.split(/[.!?;]\s+|\n|\bbut\b/).map((clause) => clause.split(negation)[0] ?? '');
}

export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Whether `name` stands in the text on its own, not as a part of a longer name or path. */
export function mentions(text: string, name: string): boolean {
  if (name === '' || !text.includes(name)) return false;
  return new RegExp(String.raw`(?<![\w/-]|\w\.)(?:\./)?${escaped(name)}(?![\w-]|[./]\w)`).test(text);
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export function namesFile(text: string, path: string): boolean {
  return mentions(text, path) || mentions(text, nameOf(path));
}

/** After these, "delete" or "empty" describes a thing and orders nothing. */
const isOrder = String.raw`(?<!\b(?:an?|the|is|on|my|our) )\b`;
const removal = new RegExp(
  String.raw`${isOrder}(?:remove|delete|drop|rename|replace|inline|get rid of)\b(?: from \S+)?(.*?)(?: (?:from|in|of|with|to|so|then)\b[^:]*(:.*)?|$)`,
  'gi',
);
const passiveRemoval = /^(.*) (?:should|must|can) (?:be (?:removed|deleted|dropped)|go\W*$)/gi;
const rewrite = new RegExp(
  String.raw`${isOrder}(?:remove|delete|rewrite|overwrite|translate|regenerate|empty|replace the contents? of) (?:the |whole |entire |file )*(\S+?)(?: file)?(?=[.!]?$|[,:] | (?:and|from|in|into|to|so|as|with|using|for|since|because|\w+ly)\b)`,
  'gi',
);

const objectsOf = (request: string, order: RegExp): string[] =>
  clausesOf(request).flatMap((clause) => [...clause.trim().matchAll(order)].flatMap((match) => match.slice(1)));

/** The words that say what is to go: "foo and bar" in "Remove foo and bar from util.py". */
export function askedToGo(request: string): string {
  return [removal, passiveRemoval].flatMap((order) => objectsOf(request, order)).join('\n');
}

/** Whether the request wants this whole file removed or written anew. */
export function givesUp(request: string, path: string): boolean {
  return objectsOf(request.replace(/[`"]/g, ''), rewrite).some((object) => [path, nameOf(path)].includes(object));
}
