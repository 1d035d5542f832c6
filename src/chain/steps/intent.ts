const editing =
  /(?:^|[,:;] |\b(?:and|please|also|then|to) )(?:add|write|update|change|rewrite|refactor|port|migrate|convert|remove|delete|rename|extend|adjust|adapt|correct|fix)((?: [\w'`./-]+){0,4}?) `?(?:tests?|specs?|test_\w+|[\w/]*(?:\/test_\w+|[._]test|\.spec)\.\w+|conftest)\b/i;
/** "Rename it everywhere (source, tests, README)". */
const listing = /^(?:please )?(?:rename|replace|move|update|change)\b[^()]*\((?:[\w .]+, )*(?:[\w ]*and )?tests[,) ]/i;
/** "Fix the failing test" and "change the code so the tests pass" are about the code. */
const aboutCode = /\b(?:failing|broken|red|so|until|make|without|that|in|for|by|not|bug|code)\b/i;

/** Whether a request is to change the project's tests, which are locked otherwise. */
export function asksForTestChanges(request: string): boolean {
  return request.split(/[.!?]\s+|\n/).some((sentence) => {
    if (listing.test(sentence.trim()) && !/\b(?:not|never|except|pass|fail)/i.test(sentence)) return true;
    const found = editing.exec(sentence.trim().replace(/^[-*] /, ''));
    if (!found || /\b(?:not|never|no need)\b|n['’]t\b/i.test(sentence.slice(0, found.index + 3))) return false;
    return !aboutCode.test(found[1] ?? '') && !/\b(?:pass(?:es)?|fail(?:s|ures?))\b/i.test(sentence);
  });
}
