import Mustache from 'mustache';
import { messageOf } from '../core/error.js';
import { unknownName } from '../core/schema.js';

export type Variables = Readonly<Record<string, string | boolean>>;

/** Fills a prompt. Values go in as they are: they are never escaped, and never read as templates themselves. */
export function render(template: string, variables: Variables): string {
  return Mustache.render(template, variables, undefined, { escape: String }).trim();
}

/** The names that a template uses, as values or as sections. Throws if it does not parse. */
export function variablesOf(template: string): Set<string> {
  const names = new Set<string>();
  const visit = (spans: Mustache.TemplateSpans): void => {
    for (const [type, name, , , children] of spans) {
      if (['name', '&', '#', '^'].includes(type)) names.add(name);
      if (Array.isArray(children)) visit(children as Mustache.TemplateSpans);
    }
  };
  visit(Mustache.parse(template));
  return names;
}

/** A fenced block that no fence inside the text can close. */
export function fenced(text: string, tag = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${tag}\n${text.trimEnd()}\n${fence}`;
}

/** Keeps both ends of a long text, since an error's cause is usually at one of them. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = Math.floor(maxChars / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(text.length - half)}`;
}

export function templateProblems(template: string, variables: string[]): string[] {
  try {
    const unknown = [...variablesOf(template)].filter((name) => !variables.includes(name));
    return unknown.map((name) => unknownName('variable', name, variables));
  } catch (error) {
    return [`The prompt does not parse: ${messageOf(error)}.`];
  }
}
