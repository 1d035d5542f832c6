/** A comment that stands where code should. */
const standsForCode = [
  /\b(?:logic|code|implementation|functionality|handling|content|markup)\b.{0,60}\b(?:go(?:es)?|belongs?|be added|be implemented) here\b/i,
  /\b(?:logic|implementation|your (?:\w+ ){0,3}code)(?: goes)? here\W*$/i,
  /^\W*(?:add|implement|insert|put|write)\b.{0,60}\b(?:logic|code|implementation|functionality)\b.{0,60}\bhere\W*$/i,
  /^\W*(?:the )?rest of (?:the |your )?(?:\w+ )?(?:code|logic|implementation)\W*(?:goes here|here|unchanged|remains? (?:the same|unchanged))?\W*$/i,
  /^\W*(?:to be implemented|not (?:yet )?implemented(?: yet)?|implement (?:me|this))\W*$/i,
];

/** In an empty body, these words show that the emptiness is not the design. */
const unfinished = [
  /\b(?:TODO|FIXME|TBD)\b/,
  /^\W*(?:todo\b|placeholder\b|stub\b|implement\b|logic (?:to|for)\b|code (?:to|for)\b|add\b.{0,60}\b(?:logic|code)\b)/i,
  /\b(?:not (?:yet )?implemented|to be implemented|go(?:es)? here)\b/i,
];

const deliberate =
  /\b(?:no-?op|do(?:es)? nothing|nothing to|intentional(?:ly)?|deliberate(?:ly)?|on purpose|by design|overrid(?:e|es|den)|subclass(?:es)?|hook|ignored?|suppress(?:es)?|silen(?:ce|t)|not needed|no \w+ (?:is )?(?:needed|required))\b/i;

const longestRemark = 300;

function matches(patterns: RegExp[], comment: string): boolean {
  return comment.split('\n').some((line) => patterns.some((pattern) => pattern.test(line.slice(0, longestRemark))));
}

export function saysCodeIsMissing(comment: string): boolean {
  return matches(standsForCode, comment);
}

export function saysUnfinished(comment: string): boolean {
  return matches([...standsForCode, ...unfinished], comment);
}

export function saysDeliberate(comment: string): boolean {
  return matches([deliberate], comment);
}
