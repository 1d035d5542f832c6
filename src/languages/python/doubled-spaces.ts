import { withTree } from '../syntax.js';

/**
 * `print("Total: ", n)` prints two spaces. Where the requirement quotes that label with one, the label's own goes.
 * Other labels may be padded on purpose.
 */
export function withoutDoubledSpaces(text: string, requirement: string): Promise<string> {
  return withTree('python', text, (root) => {
    if (root.hasError) return text;
    const spaces = root.descendantsOfType('call').flatMap((call) => {
      const values = call.childForFieldName('arguments')?.namedChildren ?? [];
      const [label, next] = values;
      if (call.childForFieldName('function')?.text !== 'print' || label?.type !== 'string') return [];
      if (!next || /keyword_argument|splat|comment/.test(next.type)) return [];
      if (values.some((value) => value.childForFieldName('name')?.text === 'sep')) return [];
      const words = /^f?(["'])([^"'\\]*\S )\1$/.exec(label.text)?.[2];
      const quoted = words && /\p{L}/u.test(words) && requirement.includes(words) && !requirement.includes(`${words} `);
      return quoted ? [label.endIndex - 2] : [];
    });
    return spaces.toSorted((a, b) => b - a).reduce((code, at) => code.slice(0, at) + code.slice(at + 1), text);
  });
}
