/** Keyword rules: the first that matches names the category. No model or person reads the text. */
type Rules = [category: string, keywords: RegExp][];

export const rulesNote = 'Topics and categories come from keyword rules, not from a reading by a person or a model.';

const topics: Rules = [
  [
    'errors and fixes',
    /\b(?:errors?|bugs?|faults?|traceback|exceptions?|crash\w*|fix\w*|fail\w*|missing|incorrect)\b/gi,
  ],
  ['testing', /\b(?:tests?|testing|assert\w*|expected|edge cases?|verif\w+)\b/gi],
  ['interface', /\b(?:gui|ui|ux|interface|windows?|buttons?|screens?|menus?|layout|display\w*|command.line)\b/gi],
  ['data', /\b(?:data\w*|storage|stor(?:e|es|ed|ing)|json|csv|sql\w*|records?|persist\w*)\b/gi],
  ['technology', /\b(?:python|javascript|typescript|language|frameworks?|librar(?:y|ies)|packages?|dependenc\w+)\b/gi],
  ['structure', /\b(?:class(?:es)?|functions?|methods?|modules?|architecture|components?|algorithms?)\b/gi],
  ['users and product', /\b(?:users?|customers?|requirements?|features?|product|application|website)\b/gi],
  ['documentation', /\b(?:manual|readme|documentation|install\w*|usage)\b/gi],
  ['security and speed', /\b(?:secur\w+|privacy|encrypt\w*|performance|efficien\w+|scalab\w+)\b/gi],
];

const findings: Rules = [
  ['missing import', /\bimport(?:s|ed|ing)?\b|ModuleNotFound|ImportError/i],
  [
    'not implemented',
    /\bunimplemented|\bnot (?:\w+ )?implemented|NotImplemented|\b(?:placeholder|stub|todo)s?\b|\bempty (?:method|function|body)|\bno implementation/i,
  ],
  [
    'endless loop',
    /\b(?:infinite|endless)(?:ly)? (?:loop|recurs)|\bnever (?:ends|terminates|exits|stops)|\bforever\b/i,
  ],
  ['undefined name', /\bundefined\b|\b(?:not|never) (?:defined|declared|initiali[sz]ed)|NameError|AttributeError/i],
  ['syntax', /\bsyntax|\bindentation/i],
  ['error handling', /\b(?:exceptions?|error.handling|try|validat\w+|invalid|unhandled|crash\w*|by zero)\b/i],
  ['security', /\b(?:secur\w+|insecure|injection|unsafe|eval|plain.?text)\b/i],
  ['documentation', /\b(?:comments?|docstrings?|documentation)\b/i],
  ['missing feature', /\b(?:missing|lacks?|absent|requirement)\b|\bdoes not (?:support|provide|allow)/i],
  ['wrong behaviour', /\b(?:wrong\w*|incorrect\w*|bug|logic|off.by.one|instead of|should (?:be|return|print))\b/i],
  ['style and speed', /\b(?:unused|naming|readab\w+|refactor\w*|duplicat\w+|style|performance|\w*efficien\w+)\b/i],
];

export function categoryOf(finding: string): string {
  return findings.find(([, keywords]) => keywords.test(finding))?.[0] ?? 'other';
}

/** The topic whose keywords occur most often; of equals, the first. */
export function topicOf(prose: string): string {
  let best = { topic: 'other', hits: 0 };
  for (const [topic, keywords] of topics) {
    const hits = prose.match(keywords)?.length ?? 0;
    if (hits > best.hits) best = { topic, hits };
  }
  return best.topic;
}
