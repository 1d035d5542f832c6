import { ancestors, fieldText, withTree } from '../syntax.js';

/** Marks the named tests as skipped, in a way that unittest and pytest both honour. Null if no test would be left. */
export function skipTests(_path: string, text: string, reasons: Map<string, string>): Promise<string | null> {
  return withTree('python', text, (root) => {
    const tests = root.descendantsOfType('function_definition').filter((node) => /^test/.test(fieldText(node, 'name')));
    const skipped = tests.flatMap((node) => {
      const owners = ancestors(node).filter(({ type }) => type === 'class_definition');
      const name = [...owners.reverse(), node].map((each) => fieldText(each, 'name')).join('.');
      const reason = [...reasons].find(([id]) => id === name || id.startsWith(`${name}[`))?.[1];
      return reason === undefined ? [] : [{ ...node.startPosition, reason }];
    });
    if (skipped.length === tests.length) return null;

    const lines = text.split('\n');
    for (const { row, column, reason } of skipped.reverse())
      lines.splice(row, 0, `${lines[row]?.slice(0, column)}@unittest.skip(${JSON.stringify(reason)})`);
    const first = root.namedChildren.find(({ type }) => /^import_|_definition$/.test(type));
    if (!/^import unittest$/m.test(text)) lines.splice(first?.startPosition.row ?? 0, 0, 'import unittest');
    return lines.join('\n');
  });
}
