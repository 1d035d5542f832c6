import { withTree } from '../syntax.js';
import { isStandard } from './modules.js';

/** These are likelier to be the program's own variables. */
const doubtful = /^(?:code|cmd|parser|test|this|token|queue|array|select|stat|site|trace|profile|resource|platform)$/;

/** Adds the import of each standard module that the file uses only as `module.member` and never binds. */
export function withForgottenImports(text: string): Promise<string> {
  return withTree('python', text, (root) => {
    if (root.hasError || root.descendantsOfType('wildcard_import').length > 0) return text;
    const used = new Map<string, string>();
    const bound = new Set<string>();
    for (const node of root.descendantsOfType('identifier')) {
      const access = node.parent?.type === 'attribute' ? node.parent : null;
      if (!access) bound.add(node.text);
      else if (access.childForFieldName('object')?.id === node.id)
        used.set(node.text, importFor(node.text, access.text));
    }
    const lines = [...used].filter(([name]) => !bound.has(name) && isStandard(name) && !doubtful.test(name));
    const firstCode = root.namedChildren.find(
      ({ type, text }) => !/^(comment|future_import_statement)$/.test(type) && !/^[rub]?["']/i.test(text),
    );
    const at = firstCode?.startIndex ?? 0;
    return text.slice(0, at) + lines.map(([, line]) => `${line}\n`).join('') + text.slice(at);
  });
}

function importFor(name: string, access: string): string {
  if (/^datetime\.(?:now|today|strptime|from\w+)$/.test(access)) return 'from datetime import datetime';
  // These packages do not import their own parts.
  return `import ${/^(?:urllib|xml|concurrent)$/.test(name) ? access : name}`;
}
