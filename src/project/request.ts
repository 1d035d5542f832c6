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

/** The words that say what is to go: "foo and bar" in "Remove foo and bar from util.py". */
export function askedToGo(request: string): string {
  const removal =
    /\b(?:remove|delete|drop|rename|replace|inline|get rid of)\b(.*?)(?= (?:from|in|of|with|to|so|then)\b|$)/gi;
  return clausesOf(request)
    .flatMap((clause) => Array.from(clause.matchAll(removal), ([, what]) => what))
    .join('\n');
}

/** Whether the request wants this whole file removed or written anew. */
export function givesUp(request: string, path: string): boolean {
  const order = /\b(?:remove|delete|rewrite|overwrite|translate|regenerate|empty) (?:the )?(?:file )?`?([^\s`,]+)/gi;
  const objects = clausesOf(request).flatMap((clause) => Array.from(clause.matchAll(order), ([, what = '']) => what));
  return objects.some((object) => [path, nameOf(path)].includes(object.replace(/[.!]$/, '')));
}
