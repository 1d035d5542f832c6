import type { Files } from '../../core/snapshot.js';
import type { Grammar } from '../grammar.js';
import type { Problem } from '../language.js';
import { saysCodeIsMissing } from '../placeholders.js';
import { lineOf, withTree } from '../syntax.js';

const functions = ['function_declaration', 'method_declaration', 'constructor_declaration', 'function_item'];
const comments = ['comment', 'line_comment', 'block_comment'];

/** The file without the bodies of its functions. */
export function outlineOf(grammar: Grammar, text: string): Promise<string> {
  return withTree(grammar, text, (root) => {
    const [whole, parts] = [root.text, [] as string[]];
    let at = root.startIndex;
    for (const body of root.descendantsOfType(functions).flatMap((node) => node.childForFieldName('body') ?? [])) {
      if (body.startIndex < at) continue;
      parts.push(whole.slice(at - root.startIndex, body.startIndex - root.startIndex), '{ … }');
      at = body.endIndex;
    }
    return [...parts, whole.slice(at - root.startIndex)]
      .join('')
      .replace(/\n\s*\n/g, '\n')
      .trim();
  });
}

/** Comments that stand where code should, and functions that begin with the language's way to say "not written". */
export async function placeholdersIn(grammar: Grammar, sources: Files, unwritten: RegExp): Promise<Problem[]> {
  const found: Problem[] = [];
  for (const [path, text] of sources) {
    await withTree(grammar, text, (root) => {
      const note = (line: number, message: string): number =>
        found.push({ path, line, message, errorType: 'Placeholder' });
      for (const node of root.descendantsOfType(comments)) {
        if (saysCodeIsMissing(node.text.replace(/^\/[/*]+|\*\/$/g, '')))
          note(lineOf(node), 'a comment stands where code should');
      }
      for (const node of root.descendantsOfType(functions)) {
        const first = node.childForFieldName('body')?.namedChildren.find(({ type }) => !comments.includes(type));
        if (first && unwritten.test(first.text))
          note(lineOf(node), `${node.childForFieldName('name')?.text} is not implemented`);
      }
    });
  }
  return found;
}

/** The text with `mark` applied to the declaration of each test in `reasons`. `declared` captures a test's name. */
export function markTests(
  text: string,
  reasons: Map<string, string>,
  declared: RegExp,
  mark: (declaration: string, reason: string) => string,
): string {
  return text.replace(declared, (declaration, name: string) => {
    const reason = [...reasons].find(([id]) => id.split(/\W+/).includes(name))?.[1];
    return reason === undefined ? declaration : mark(declaration, literal(reason));
  });
}

/** A text in quotes, as Go, Rust and Java all read it. Control characters other than line ends and tabs are dropped. */
export function literal(text: string): string {
  return JSON.stringify(
    Buffer.from(text)
      .toString()
      .replace(/[^\P{Cc}\n\r\t]|[\ufeff\u202a-\u202e\u2066-\u2069]/gu, ''),
  );
}

/** The project's own places in a trace, in its order. `frame` captures a file and a line. */
export function framesIn(trace: string, frame: RegExp, files: Files): { path: string; line: number }[] {
  const paths = [...files.keys()].sort((a, b) => b.length - a.length);
  return [...trace.slice(0, 20_000).matchAll(frame)].flatMap(([, file = '', line]) => {
    const path = paths.find((each) => each === file || file.endsWith(`/project/${each}`) || each.endsWith(`/${file}`));
    return path ? [{ path, line: Number(line) }] : [];
  });
}
