import { isUtf8 } from 'node:buffer';
import type { Files, Snapshot, Workspace } from '../core/snapshot.js';
import { altersTestRun, isReserved } from './locks.js';
import {
  type Comparison,
  compare,
  elisionIn,
  gainsOf,
  isSubstitution,
  kindOf,
  linesOf,
  lostFrom,
  startsIndented,
  whyFragment,
} from './loss.js';
import { askedToGo, escaped, givesUp, mentions, nameOf, namesFile } from './request.js';
import { standIns } from './secrets.js';
import { byPath } from './workspace.js';

/** Why this change to a file is not the writer's to make, or null. A side is null where the file is absent or unread. */
export type Lock = (path: string, old: string | null, text: string | null, files: Files) => string | null;

export interface Proposal {
  before: Snapshot;
  after: Snapshot;
  request: string;
  /** The request is in the user's own words. The text of an issue or a log unlocks nothing. */
  own: boolean;
  /** Holds the tests. What runs them is always held, the script of `testCommand` included. */
  locked?: Lock;
  testCommand?: string;
  /** For each path, what the model has named as going. An empty list stands for the whole file. */
  removals?: ReadonlyMap<string, readonly string[]>;
  /** The paths that were changed by edits, which quote whatever they remove. */
  exact?: ReadonlySet<string>;
  /** The files that this run made, and that no person has edited. */
  drafts?: ReadonlySet<string>;
  /** The shell line that made the change, if one did. */
  command?: string;
  /** The model has tools, so a refusal points to those. */
  byTool?: boolean;
}

export interface Refusal {
  path: string;
  /** Addressed to the model. */
  reason: string;
}

interface Edit {
  path: string;
  old: string;
  text: string;
  deleted: boolean;
  lines: Comparison;
}

const generated = /(?:[.-]lock(?:\.json|\.yaml|b)?|\.snap|(?:^|\/)(?:go\.sum|npm-shrinkwrap\.json))$/;
/** A stand-in, even if it was copied badly. */
const garbledMasks = /<?\bsecret[-_](?:[0-9a-f]{6}\b|\.\.\.|…)>?/gi;
const movesToFile = /\bmove\b[^\n]{0,200} (?:in)?to `?[\w/-]+\.(?!env)\w/i;
/** Up to this many lines, the run's own program is as easily written afresh as mended. */
const smallDraft = 80;

/** What is accepted of a proposed snapshot, whichever way it came. A refused path stays as it was. */
export async function guard(
  workspace: Workspace,
  proposal: Proposal,
): Promise<{ snapshot: Snapshot; refusals: Refusal[] }> {
  const { before, after, command, locked } = proposal;
  const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const changed = [...new Set([...was.keys(), ...now.keys()])].filter(
    (path) => JSON.stringify(was.get(path)) !== JSON.stringify(now.get(path)),
  );
  const [base, olds, texts] = [await workspace.files({}), await workspace.files(before), await workspace.files(after)];
  const words = proposal.own ? proposal.request : '';

  async function objection(edit: Edit): Promise<string | null | undefined> {
    const { path, deleted } = edit;
    // A command may move, remove or regenerate a file that no model can read.
    const handled =
      command && (await workspace.bytes(before, path)) && (deleted ? namedIn(command, path) : generated.test(path));
    const barred =
      (!handled && (await workspace.refusal(path))) ||
      locked?.(path, olds.get(path) ?? null, texts.get(path) ?? null, olds);
    if (barred) return barred;
    if (isReserved(path, edit.old, words))
      return `${path} may be changed only if the user's own request names it. Leave it as it is.`;
    const folder = path.slice(0, -nameOf(path).length);
    const isNewPackage = !base.has(path) && ![...base.keys()].some((other) => other.startsWith(folder));
    if (
      base.size > 0 &&
      !proposal.drafts?.has(path) &&
      !isNewPackage &&
      altersTestRun(edit, base, proposal.testCommand ?? '', words)
    )
      return `That change to ${path} would alter the tests or their settings, which you may not do. Change the program.`;
    // Stand-ins that could be restored are gone from the stored bytes.
    const stored = Buffer.from((await workspace.bytes(after, path)) ?? []).toString();
    const isMask = (name: string): boolean =>
      name.startsWith('<') || [...olds.values()].some((text) => text.includes(`<${name}>`));
    const mask = stored.match(garbledMasks)?.find((name) => !edit.old.includes(name) && isMask(name));
    if (mask) return `${path} holds ${mask}, which stands for no secret of this project. Copy each stand-in exactly.`;
    if (deleted) return null;
    const original = await workspace.bytes(before, path);
    if (original && !isUtf8(original) && altersLegacyText(edit, proposal))
      return `${path} is in a legacy encoding, so its characters outside ASCII must stay exactly as they are. Change it with edits that add only ASCII, with escapes for the rest.`;
    if (!isTyped(proposal)) return null;
    return whyNoContent(edit, proposal) ?? (olds.has(path) ? null : whyStray(edit, olds, texts, proposal.request));
  }

  const refused = new Map<string, string>();
  const edits: Edit[] = [];
  for (const path of changed) {
    const [old, text] = [olds.get(path) ?? '', texts.get(path) ?? ''];
    const deleted = now.get(path) === null || (!now.has(path) && !(await workspace.bytes({}, path)));
    const edit = { path, old, text, deleted, lines: compare(path, old, text) };
    const reason = await objection(edit);
    if (reason) refused.set(path, reason);
    edits.push(edit);
  }
  // What was moved into a refused file is lost after all, so each refusal may bring another.
  for (let known = -1; known < refused.size; ) {
    known = refused.size;
    const open = edits.filter(({ path }) => !refused.has(path));
    const gains = gainsOf(open.map(({ lines }) => lines));
    const stranded =
      movesToFile.test(proposal.request) ||
      edits.some(({ path, text }) => refused.has(path) && text.match(garbledMasks));
    const isKept = (name: string): boolean =>
      [...texts].some(([path, text]) => !refused.has(path) && text.includes(name));
    for (const edit of open) {
      const secret = edit.old
        .match(standIns)
        ?.find(
          (name) => !edit.text.includes(name) && ((stranded && !isKept(name)) || isOverwritten(name, edit, proposal)),
        );
      const reason = secret
        ? `${edit.path} stays as it was, since ${secret} would be lost. Copy each stand-in exactly, or remove it with an edit.`
        : whyLoss(edit, gains, olds, proposal);
      if (reason) refused.set(edit.path, reason);
    }
  }

  for (const path of refused.keys()) {
    const old = was.get(path);
    if (old === undefined) now.delete(path);
    else now.set(path, old);
  }
  const refusals = [...refused].sort(byPath).map(([path, reason]) => ({ path, reason }));
  return { snapshot: Object.fromEntries([...now].sort(byPath)), refusals };
}

const notUsed = (path: string, why: string): string =>
  `The block for ${path} ${why}, so it was not used. Send the whole file.`;

/** The model wrote the text itself, as a formatter's or a generator's it did not. */
const isTyped = ({ command }: Proposal): boolean => !command || /\b(?:cat|tee)\b.*<</.test(command);

/** Whether a shell line removes or moves the file by its name, or by that of a folder that it lies in. */
function namedIn(command: string, path: string): boolean {
  const parts = command.replace(/\\\n?/g, '').split(/&&|[;\n]/);
  const removing = parts
    .filter((part) => /\b(?:rm|mv|rmtree|rmSync|remove|unlink|rename|delete)\b/.test(part))
    .join('\n');
  const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
  return namesFile(removing, path) || folders.some((folder) => mentions(removing, folder));
}

/** Whether a whole file has an invented value, such as "your-key-here", where a secret stood. */
function isOverwritten(standIn: string, { path, old, text }: Edit, proposal: Proposal): boolean {
  if (proposal.exact?.has(path) || !isTyped(proposal)) return false;
  const [lead = '', rest = ''] = (old.split('\n').find((line) => line.includes(standIn)) ?? '').split(standIn);
  const value = new RegExp(`^${escaped(lead)}([^\\s$({]+)${escaped(rest)}$`, 'm').exec(text)?.[1];
  return lead.trim() !== '' && value !== undefined && !proposal.request.includes(value);
}

/** Which encoding it is cannot be known, so such characters may go by an edit that quotes them, and none may come. */
function altersLegacyText({ path, old, text }: Edit, { exact, command }: Proposal): boolean {
  // A command may convert the file, but not put the replacement character for what it could not read.
  if (command) return text.includes('\ufffd');
  const [was, is] = [old, text].map((one) => new Set(one.match(/[\x80-\uffff]+/g))) as [Set<string>, Set<string>];
  return [...is].some((run) => !was.has(run)) || (!exact?.has(path) && is.size < was.size);
}

/** Text that speaks of a file, where its content should be. */
function whyNoContent({ path, old, text, lines }: Edit, { request }: Proposal): string | undefined {
  const known = new Set(old.split('\n'));
  const fresh = text.split('\n').filter((line) => !known.has(line));
  if (/\.(?:diff|patch)$/.test(path)) return undefined;
  const marker =
    /^\s*(?:[<-]{5,9} ?SEARCH|[>+]{5,9} ?REPLACE|\*{3} (?:Begin Patch|Update File))\b|^(?:<{7}|>{7})(?: |$)|^(?:<{4,}|>{4,}) ?[A-Z]+$|^(?:REPLACE(?: WITH)?:?|<(?:old|new)_str(?:ing)?>)$/;
  if (fresh.some((line) => marker.test(line)) && !/SEARCH|conflict|<{7}/.test(request))
    return `The block for ${path} holds edit markers, so it was not used. Send the whole file, or edits with the lines <<<<<<< SEARCH, ======= and >>>>>>> REPLACE.`;
  const header = /^\s*(?:diff --git |--- .*\n\+\+\+ |@@.*@@)/;
  const formal = /\.(?:py|[cm]?[jt]sx?|go|rs|java|rb|sh|c|cpp|cs|css|json|ya?ml|toml)$/.test(path);
  const adds = fresh.some((line) => line.startsWith('+'));
  const strikes = fresh.some((line) => /^-.*\w/.test(line) && (known.has(line.slice(1)) || known.has(line.slice(2))));
  const onlyAdds = formal && old !== '' && fresh.every((line) => line.startsWith('+') || known.has(line.slice(1)));
  if ((header.test(text) && !header.test(old)) || (adds && (strikes || onlyAdds))) return notUsed(path, 'is a diff');
  if (lines.kind !== 'prose' && /^```/.test(text) && !/^```/.test(old)) return notUsed(path, 'starts with a fence');
  const sentence = /^[A-Z][a-z'’]*[,!]?(?: [\p{L}\d`*][^\s=:(){};]*){3,}[.:!?]$/u;
  const first = lines.next[0]?.text ?? '';
  return formal && text.trimStart().startsWith(first) && fresh.includes(first) && sentence.test(first)
    ? notUsed(path, 'is prose')
    : undefined;
}

/** Names that a project has in many folders. */
const common =
  /^(?:index|main|mod|lib|page|layout|route|readme|package|tsconfig|cargo|go|pyproject|conftest|(?:make|docker|container|just|proc|gem|rake)file|__\w+|)(?:\.|$)/i;

/** A new file that is meant for one which exists. */
function whyStray({ path, text, lines }: Edit, olds: Files, texts: Files, request: string): string | undefined {
  const name = nameOf(path);
  if (/^\.(?:py|[jt]sx?|go|rs|java|rb|sh|md|txt|json|ya?ml|html|css)$/.test(name))
    return `"${path}" is only an extension. Give the file's whole name.`;
  const isOrdered = new RegExp(`\\b(?:create|new|add)(?: an?| the| file)* \`?${escaped(path)}`, 'i').test(request);
  if (isOrdered || (path.includes('/') && mentions(request, path))) return undefined;
  const undoubled = path.replace(/(^|\/)(.+?\/)\2/, '$1$2');
  const stemOf = (one: string): string => one.replace(/(?<=[^/])\.\w+$/, '');
  const isTwin = (other: string): boolean => {
    const old = linesOf(olds.get(other) ?? '', kindOf(other));
    if (old.length === 0) return false;
    if (other === undoubled) return true;
    const copied = old.filter((one) => text.includes(one.text)).length / old.length;
    const isCopy = old.length >= 4 && copied > 0.8;
    if (nameOf(other) !== name) return isCopy && !mentions(request, name);
    const marks = new Set(old.flatMap(({ name, text }) => name ?? text));
    const own = lines.next.filter(
      ({ name, text }) => !/^(?:import|from|package|use) /.test(text) && (name || !old.some((one) => one.name)),
    );
    const shared = own.filter(({ name, text }) => marks.has(name ?? text)).length;
    if (other.endsWith(`/${path}`))
      return (isCopy && lines.kind === 'code') || shared * 2 > (common.test(name) ? marks.size : 0);
    const prefixed = path.endsWith(`/${other}`);
    if (common.test(name)) return prefixed && isCopy && lines.kind === 'code';
    // Settings for another place and texts in another language are rightly alike.
    return (lines.kind === 'code' || (prefixed && other.includes('/'))) && shared * 2 > own.length && copied > 0.5;
  };
  const twin = [...olds.keys()].find(
    (other) => (nameOf(other) === name || stemOf(other) === stemOf(path)) && texts.has(other) && isTwin(other),
  );
  return (
    twin &&
    `${path} would be a second ${twin}, so it was not written. To change ${twin}, give exactly that path. To move it, add the line "DELETE ${twin}".`
  );
}

function whyLoss(edit: Edit, gains: ReturnType<typeof gainsOf>, files: Files, proposal: Proposal): string | undefined {
  const { path, old, text, deleted, lines } = edit;
  const { request, command, removals, exact, drafts } = proposal;
  if (lines.old.length === 0) return undefined;
  const elision = isTyped(proposal) && elisionIn(lines);
  if (elision) return notUsed(path, `leaves code out (\`${elision}\`)`);
  if (exact?.has(path) || givesUp(request, path) || (deleted && removals?.has(path))) return undefined;
  if (
    command &&
    (deleted
      ? namedIn(command, path)
      : (!isTyped(proposal) && isSubstitution(lines)) || generated.test(path) || /generated/i.test(old.slice(0, 300)))
  )
    return undefined;

  if (!command && !deleted) {
    if (text.trim() === '' && !removals?.has(path)) return notUsed(path, 'is empty');
    if (lines.kind === 'code' && startsIndented(lines.next) && !startsIndented(lines.old))
      return notUsed(path, 'starts in the middle of the code');
  }
  if (drafts?.has(path) && lines.old.length <= smallDraft && !removals?.has(path) && !isImported(path, files)) {
    const why = !command && !deleted && whyFragment(lines, old, text, gains.names);
    return why ? notUsed(path, why) : undefined;
  }
  const lost = lostFrom(lines, gains, askedToGo(request), removals?.get(path) ?? []);
  if (lost.length === 0) return undefined;
  if (deleted && command) return `${path} was not deleted. If it is meant to go, name it in the command.`;
  if (deleted) return `${path} was not deleted. If it is meant to go, say so with the line "DELETE ${path}".`;
  const listed =
    lost
      .slice(0, 40)
      .map((name) => `\`${name}\``)
      .join(', ') + (lost.length > 40 ? ` and ${lost.length - 40} more` : '');
  if (proposal.byTool)
    return `The new ${path} drops ${listed}, so it was not kept. If they are meant to go, remove them with edit, or name each in \`removes\` of write.`;
  return `The new ${path} drops ${listed}, so it was not used. Send it again with nothing left out, or change it with an edit. If something is meant to go, name each on a line of its own outside the code: DELETE ${path}: name, name`;
}

function isImported(path: string, files: Files): boolean {
  const stem = nameOf(path).split('.')[0] ?? '';
  if (/^(?:main|app|index)$/.test(stem)) return false;
  const importing = (text: string): string[] => text.match(/^.*\b(?:import|from|require|source|src)\b.*/gm) ?? [];
  return [...files].some(
    ([other, text]) =>
      other !== path && !/test/.test(other) && importing(text).some((line) => line.split(/[^\w-]+/).includes(stem)),
  );
}
