import type { Problem } from './language.js';
import { ordered, placeholder } from './problems.js';

export interface ClassInfo {
  name: string;
  bases: string[];
  methods: string[];
}

/** A function with no working code in its body. */
export interface Stub {
  path: string;
  line: number;
  name: string;
  owner: ClassInfo | null;
  /** It raises "not implemented", as against doing nothing. */
  raises: boolean;
  /** Its comments say that code is still to come. */
  unfinished: boolean;
  /** Its name, use or comments say that it is meant to be so. */
  deliberate: boolean;
}

interface Hierarchy {
  /** A subclass in the project gives this method a body of its own. */
  isOverridden(owner: ClassInfo, method: string): boolean;
  /** The method may replace an inherited one: a base has it, or a base comes from outside the project. */
  overrides(owner: ClassInfo, method: string): boolean;
}

/** Bases that nearly every window or thread extends to add methods of its own, so that they explain no empty one. */
const plainBases =
  /^(?:Tk|CTk|Frame|CTkFrame|Toplevel|Canvas|Q\w*(?:Window|Widget|Dialog)|Thread|Model|BaseModel|EventEmitter)$/;

function hierarchy(classes: ClassInfo[]): Hierarchy {
  const byName = new Map(classes.map((each) => [each.name, each]));
  const lineage = (start: ClassInfo): string[] => {
    const names = new Set(start.bases);
    for (const name of names) for (const base of byName.get(name)?.bases ?? []) names.add(base);
    return [...names];
  };
  const overridden = new Set(
    classes.flatMap((each) => lineage(each).flatMap((base) => each.methods.map((method) => `${base}.${method}`))),
  );
  return {
    isOverridden: (owner, method) => overridden.has(`${owner.name}.${method}`),
    overrides: (owner, method) =>
      lineage(owner).some(
        (name) => byName.get(name)?.methods.includes(method) ?? (!plainBases.test(name) || /Event$/.test(method)),
      ),
  };
}

function isEmptyByDesign(stub: Stub, family: Hierarchy): boolean {
  if (stub.owner && family.isOverridden(stub.owner, stub.name)) return true;
  if (stub.unfinished) return false;
  if (stub.deliberate) return true;
  // A request handler that is overridden with nothing answers nobody.
  return (
    stub.owner !== null && !stub.raises && !/^do_[A-Z]+$/.test(stub.name) && family.overrides(stub.owner, stub.name)
  );
}

/** What is unfinished in these files. `raising` is the language's words for a body that only says "not implemented". */
export function unfinishedIn(
  files: { classes: ClassInfo[]; stubs: Stub[]; problems: Problem[] }[],
  raising: string,
): Problem[] {
  const family = hierarchy(files.flatMap(({ classes }) => classes));
  const stubs = files
    .flatMap((each) => each.stubs)
    .filter((stub) => !isEmptyByDesign(stub, family))
    .map(({ path, line, name, raises }) =>
      placeholder(path, line, `${name} ${raises ? raising : 'has no code in its body'}.`),
    );
  return ordered([...stubs, ...files.flatMap(({ problems }) => problems)]);
}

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
