import type { Files } from '../core/snapshot.js';
import type { Spec, SpecPart } from '../core/spec.js';
import type { ProgramKind, Target } from '../core/task.js';
import { plainText } from '../core/text.js';
import { servicesNamedIn } from '../sandbox/services.js';
import { numbered, readShown } from './examples.js';
import { emptySpec } from './spec.js';

export const specPath = 'SPEC.md';

const preface = `# Spec

<!-- surefoot spec: the next \`surefoot change\` reads this file and extends it. Edit it freely, and keep this line. -->`;

/** A project may have a SPEC.md of its own, which is none of ours. */
export function isSpecFile(text: string | undefined): text is string {
  return text?.includes('<!-- surefoot spec') === true;
}

const headings = ['Stack', 'Behaviours', 'Judgements', 'Examples', 'Not checked', 'Assumptions', 'Background'] as const;
const programKinds: ProgramKind[] = ['command', 'interactive', 'window', 'server', 'page'];
const fenceLine = /^(\s*)(`{3,}|~{3,})[^`]*$/;

/** An item of a list, or a paragraph, with all that is indented under it. */
export interface Item {
  number?: number;
  text: string;
  /** The lines of the fenced block under it. */
  block?: string[];
}

interface Section {
  /** In lower case and in British spelling; empty above the first heading. */
  name: string;
  items: Item[];
  source: string[];
}

/** The spec's Markdown, which a model writes and a person edits, by its headings. */
export function readSections(text: string): Section[] {
  let section: Section = { name: '', items: [], source: [] };
  const sections = [section];
  let open: { marks: string; indent: number; block: string[] } | undefined;
  let afterGap = true;
  for (const line of plainText(text).split('\n')) {
    const last = section.items.at(-1);
    const heading = open ? undefined : /^#{2,3} +(.*)/.exec(line)?.[1];
    const [, margin = '', marks] = fenceLine.exec(line) ?? [];
    const [bullet, number] = /^(?:[-*+]|(\d{1,6})[.)]) +/.exec(line) ?? [];
    if (heading !== undefined) {
      section = {
        name: heading
          .replace(/[*:]/g, '')
          .trim()
          .toLowerCase()
          .replace('behavior', 'behaviour')
          .replace('judgment', 'judgement'),
        items: [],
        source: [],
      };
      sections.push(section);
    } else if (open) {
      if (line.trim().startsWith(open.marks) && /^[`~]+$/.test(line.trim())) open = undefined;
      else open.block.push(line.slice(Math.min(open.indent, line.length - line.trimStart().length)));
    } else if (marks) {
      open = { marks, indent: margin.length, block: [] };
      if (last && !last.block) last.block = open.block;
      else section.items.push({ text: '', block: open.block });
    } else if (last && !last.block && !bullet && line.trim() !== '' && (/^\s/.test(line) || !afterGap)) {
      last.text += `\n${line.trim()}`;
    } else if (line.trim() !== '') {
      section.items.push({ text: line.slice(bullet?.length).trim(), ...(number && { number: Number(number) }) });
    }
    afterGap = line.trim() === '';
    section.source.push(line);
  }
  return sections;
}

export function itemsOf(sections: Section[], name: string): Item[] {
  return sections.flatMap((section) => (section.name === name ? section.items : []));
}

/** The `name: value` lines under Stack. */
export function settingsOf(sections: Section[]): Map<string, string> {
  const lines = itemsOf(sections, 'stack').flatMap(({ text }) => text.replace(/[*`"]/g, '').split('\n'));
  return new Map(
    lines.flatMap((line) => {
      const [, name = '', value = ''] = /^([\w ]+): *(.*)/.exec(line) ?? [];
      return /^(?:none|no|n\/a|-|)\.?$/i.test(value.trim()) ? [] : [[name.toLowerCase(), value.trim()] as const];
    }),
  );
}

export function stackOf(settings: Map<string, string>, target: Target): Target {
  const framework = settings.get('framework')?.toLowerCase();
  const services = servicesNamedIn(settings.get('services') ?? '');
  const kind = programKinds.find((each) => settings.get('kind')?.toLowerCase().startsWith(each)) ?? target.kind;
  return { ...target, kind, ...(framework && { framework }), ...(services.length > 0 && { services }) };
}

const testLine = /^- Test: (.*)$\n?/gm;
const whole = ({ text, block }: Item): string => (block ? `${text}\n${fenced(block.join('\n'))}`.trim() : text);

/** The spec that earlier requests left in a project, if it has one. */
export function readSpecFile(project: Files, found: Target): Spec | undefined {
  const text = project.get(specPath);
  if (!isSpecFile(text)) return undefined;
  const sections = readSections(text);
  const settings = settingsOf(sections);
  const entry = settings.get('entry') ?? '';
  const target = project.has(entry) ? { ...found, entry, language: settings.get('language') ?? found.language } : found;
  const spec = emptySpec(stackOf(settings, target));

  const listed = (['behaviour', 'judgement'] as const).flatMap((kind) =>
    itemsOf(sections, `${kind}s`).map((item) => ({ item, kind })),
  );
  let last = Math.max(0, ...listed.map(({ item }) => item.number ?? 0));
  for (const { item, kind } of listed) {
    const isFree = item.number !== undefined && !spec.parts.some(({ number }) => number === item.number);
    const tests = [...item.text.matchAll(testLine)].map(([, title = '']) => title);
    const words = whole({ ...item, text: item.text.replace(testLine, '').trim() });
    spec.parts.push({ number: (isFree && item.number) || ++last, text: words, kind, earlier: true, tests });
  }
  const shown = itemsOf(sections, 'examples');
  last = Math.max(0, ...shown.map(({ number }) => number ?? 0));
  for (const { number, text: caption, block = [] } of shown) {
    const example = readShown(caption, block, spec.stack, project);
    const isFree = !spec.examples.some((one) => one.case.title.startsWith(`Example ${number}:`));
    if (typeof example !== 'string')
      spec.examples.push({ ...numbered(example, (isFree && number) || ++last), earlier: true });
    else spec.unchecked.push({ quote: [caption, ...block].join('\n').trim(), reason: example });
  }
  for (const { text: reason, block = [] } of itemsOf(sections, 'not checked')) {
    spec.unchecked.push({ quote: block.join('\n'), reason, illustrates: true });
  }
  spec.assumptions = itemsOf(sections, 'assumptions').map(whole);
  spec.background = itemsOf(sections, 'background').map(whole);
  return spec;
}

function fenced(text: string): string {
  const marks = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${marks}\n${text}\n${marks}`;
}

function item(bullet: string, ...lines: string[]): string {
  return `${bullet} ${lines
    .filter(Boolean)
    .join('\n')
    .replace(/\n(?=.)/g, `\n${' '.repeat(bullet.length + 1)}`)}`;
}

/** The spec as Markdown. What a person has added to the `old` file under other headings is kept. */
export function writeSpecFile(spec: Spec, old?: string): string {
  const { language, framework, kind, entry, services = [] } = spec.stack;
  const parts = (wanted: SpecPart['kind']): string[] =>
    spec.parts
      .filter((part) => part.kind === wanted)
      .map(({ number, text, tests }) => item(`${number}.`, ...[text, ...tests.map((title) => `- Test: ${title}`)]));
  const content: Record<(typeof headings)[number], string[]> = {
    Stack: Object.entries({ language, framework, kind, entry, services: services.join(', ') }).flatMap(
      ([name, value]) => (value ? `- ${name}: ${value}` : []),
    ),
    Behaviours: parts('behaviour'),
    Judgements: parts('judgement'),
    Examples: spec.examples.map(({ quote, shown, case: { title } }) => {
      const [, number, command = ''] = /^Example (\d+): (.*)/.exec(title) ?? [];
      return item(`${number}.`, quote === '' || /\n|^\$ /.test(quote) ? command : quote, fenced(shown));
    }),
    'Not checked': spec.unchecked.map(({ quote, reason }) => item('-', reason, quote && fenced(quote))),
    Assumptions: spec.assumptions.map((text) => item('-', text)),
    Background: spec.background.map((text) => item('-', text)),
  };
  const [top, ...others] = readSections(old ?? preface)
    .filter(({ name }) => !headings.some((heading) => heading.toLowerCase() === name))
    .map(({ source }) => source.join('\n').trim());
  const ours = headings.flatMap((heading) =>
    content[heading].length > 0 ? `## ${heading}\n\n${content[heading].join('\n')}` : [],
  );
  return `${[top, ...ours, ...others].filter(Boolean).join('\n\n')}\n`;
}
