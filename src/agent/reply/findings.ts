import type { PartClaim } from '../../core/evidence.js';
import type { Finding } from '../../core/result.js';
import { readBlocks } from './blocks.js';
import { indentOf, isBlank, type Line, visibleLines } from './lines.js';
import { baseName } from './names.js';

const bullet = /^(?:[-*+•]|(?:#+ |\*\*)?\d{1,3}[.)])\s+/;
const partLine =
  /^part #?(\d{1,4})(?: ?\([^)]{0,200}\))? ?[:.=–—-] ?(?:is )?(present|implemented|done|missing|absent|not (?:present|implemented))\b(.*)/i;
const noFinding =
  /^(?:(?:defects|issues|findings): )?(?:none(?: found)?|n\/a|lgtm|finished|(?:the code |everything )?looks good(?: to me)?|(?:there are |i (?:found|see) )?no (?:\w+ )?(?:issues|problems|findings|bugs|defects)(?: were)?(?: found)?(?: (?:in|on|that) (?!.*\b(?:but|except|however|apart|other than)\b)(?:[^.:;]|\.\w){1,160})?)[.!]?$/i;

/** A line without its bullet and emphasis. */
function plain(text: string): string {
  return text
    .trim()
    .replace(bullet, '')
    .replace(/\*\*|`/g, '')
    .replace(/^#+ /, '')
    .trim();
}

/** The points of a review: its list items, or its paragraphs if it has no list. */
export function readFindings(text: string, paths: string[]): Finding[] {
  const items: { text: string; listed: boolean; heading: string }[] = [];
  const byName = pathsByName(paths);
  let heading = '';
  let open: { indent: number; listed: boolean } | undefined;
  let afterGap = false;
  for (const line of readBlocks(visibleLines(text)).prose) {
    const content = line.text
      .trim()
      .replace(/^[*`]*<INFO>[*`:]*|<\/INFO>/gi, '')
      .trim();
    const indent = indentOf(line.text).length;
    const listed = bullet.test(content) || startsWithLocation(content, byName);
    const last = items.at(-1);
    if (isBlank(line)) {
      afterGap = true;
      continue;
    }
    if (partLine.test(plain(content)) || noFinding.test(plain(content)) || !/[\p{L}\p{N}]/u.test(content))
      open = undefined;
    else if (!listed && /^#+ |^\*\*[^*]+\*\*:?$/.test(content)) [heading, open] = [content, undefined];
    else if (last && open && ((open.listed && indent > open.indent) || (!listed && !afterGap)))
      last.text += ` ${content}`;
    else {
      const stripped = content.replace(bullet, content.startsWith('**') ? '**' : '');
      items.push({ text: stripped, listed, heading });
      open = { indent, listed };
    }
    afterGap = false;
  }
  const hasList = items.some((item) => item.listed);
  const findings = items.flatMap((item): Finding[] => {
    const place = locate(item.text, byName);
    if (hasList && !item.listed && place?.line === undefined) return [];
    if (/^(?:defects|issues|findings):$/i.test(item.text)) return [];
    return [{ ...(place ?? locate(item.heading, byName)), text: item.text }];
  });
  return [...new Map(findings.map((finding) => [`${finding.path} ${finding.text}`, finding])).values()];
}

/** Each path under its own name, and under its last part where that is unique. */
function pathsByName(paths: string[]): Map<string, string | undefined> {
  const byName = new Map<string, string | undefined>();
  for (const path of paths) byName.set(baseName(path), byName.has(baseName(path)) ? undefined : path);
  for (const path of paths) byName.set(path, path);
  return byName;
}

function startsWithLocation(text: string, byName: Map<string, string | undefined>): boolean {
  return byName.has(/^([^\s:]+):./.exec(plain(text))?.[1] ?? '');
}

function locate(text: string, byName: Map<string, string | undefined>): Omit<Finding, 'text'> | undefined {
  let first: string | undefined;
  for (const match of text.matchAll(/[\p{L}\p{N}_./@-]+/gu)) {
    const path = byName.get(match[0].replace(/^\.\/|\.$/g, ''));
    if (!path) continue;
    first ??= path;
    const end = match.index + match[0].length;
    const line = Number(
      /^[`*]*(?::L?|#L|[,:]? \(?(?:(?:at|on) )?lines? )(\d{1,7})/i.exec(text.slice(end, end + 30))?.[1],
    );
    if (line > 0) return { path, line };
  }
  const line = Number(/\blines? (\d{1,7})/i.exec(text)?.[1]);
  return first ? { path: first, ...(line > 0 ? { line } : {}) } : undefined;
}

/** What a review says of each numbered part. Its last word on a part counts. */
export function readPartClaims(text: string, ids: string[]): PartClaim[] {
  const claims = new Map<number, PartClaim>();
  for (const line of visibleLines(text)) {
    const [, number, status = '', rest = ''] = partLine.exec(plain(line.text)) ?? [];
    const part = Number(number);
    if (!(part > 0)) continue;
    const present = /^(?:present|implemented|done)/i.test(status);
    const listed = present ? (/(?<!not )\b(?:checked|tested|covered|confirmed) by:? (.*)/i.exec(rest)?.[1] ?? '') : '';
    const checks = ids.filter((id) => cites(listed, id.replace(/\*\*|`/g, '')));
    claims.set(part, { part, present, checks });
  }
  return [...claims.values()];
}

function cites(text: string, id: string): boolean {
  return text.split(id).some((after, at) => at > 0 && !/^(?:\w|::)/.test(after));
}

/** The checks that the Tester keeps or takes back. The last line on each counts. */
export function readRulings(text: string, ids: string[]): { id: string; keep: boolean; reason: string }[] {
  const longestFirst = ids.toSorted((a, b) => b.length - a.length);
  const reasons = new Map<string, { keep: boolean; reason: string }>();
  for (const line of visibleLines(text)) {
    const [, verb, rest = ''] = /^(withdraw|keep):? +["'[]?(.*)/i.exec(withoutInfo(line)) ?? [];
    const id = verb && longestFirst.find((each) => startsWithId(rest, each.replace(/\*\*|`/g, '')));
    if (!id) continue;
    const reason = rest.slice(id.replace(/\*\*|`/g, '').length).replace(/^["'\]]?(?:[\s:,–—]|[.-]+(?!\S))*/, '');
    const keep = verb.toLowerCase() === 'keep';
    reasons.set(id, { keep, reason: reason || (keep ? '' : 'No reason was given.') });
  }
  return Array.from(reasons, ([id, ruling]) => ({ id, ...ruling }));
}

function withoutInfo(line: Line): string {
  return plain(line.text.replace(/<\/?INFO>/g, ''));
}

function startsWithId(text: string, id: string): boolean {
  return text.startsWith(id) && /^(?:$|[\s"'\],–—]|[:.](?:\s|$)|:[^:])/.test(text.slice(id.length, id.length + 2));
}
