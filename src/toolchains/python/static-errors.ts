import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { execa } from 'execa';
import { SurefootError } from '../../core/error.js';
import type { Files } from '../../core/snapshot.js';
import { plainText } from '../../core/text.js';
import type { Problem } from '../language.js';
import { ordered } from '../problems.js';
import { definiteProblems } from './definite.js';
import { type Import, importsOf, isStandard, localModules, ownFileNames } from './imports.js';
import type { Interpreter } from './interpreter.js';
import { python2Names } from './packages.js';
import { sourcesOf } from './paths.js';
import type { Pyright } from './pyright.js';

/** Compiling runs nothing, and no other parser agrees with the interpreter in every case. */
const compileAll = `
import json, sys
problems = []
for path, text in json.loads(sys.stdin.buffer.read()):
    try:
        compile(text, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        kind = type(error).__name__ if isinstance(error, SyntaxError) else "SyntaxError"
        message = getattr(error, "msg", None) or str(error) or "too deeply nested"
        problems.append({"path": path, "line": getattr(error, "lineno", None) or 1, "message": message, "errorType": kind})
print(json.dumps(problems))
`;

async function syntaxErrors(python: Interpreter, sources: [string, string][]): Promise<Problem[]> {
  const { failed, stdout, shortMessage } = await execa(
    python.executable,
    ['-I', '-S', '-W', 'ignore', '-c', compileAll],
    {
      input: JSON.stringify(sources),
      reject: false,
      timeout: 60_000,
    },
  );
  if (!failed) return JSON.parse(stdout);
  throw new SurefootError('setup', `Python could not check the syntax: ${shortMessage?.split(':')[0]}`, {
    hint: 'Check that python3 still runs, then resume the run.',
  });
}

function missingModule({ path, module, top }: Import, files: Files, local: Set<string>): string | null {
  if (top === '') {
    const name = module.replace(/^\.+/, '');
    const target = posix.join(path, '../'.repeat(module.length - name.length), ...name.split('.'));
    const exists = name === '' || files.has(`${target}.py`) || local.has(target.replaceAll('/', '.'));
    return exists ? null : `No module named '${module}': the project has no ${target}.py`;
  }
  if (isStandard(top) || local.has(module)) return null;
  if (local.has(top) || ownFileNames.has(top)) {
    return `No module named '${module}': the project has no ${module.replaceAll('.', '/')}.py`;
  }
  return python2Names.has(top) ? `No module named '${top}' in Python 3` : null;
}

/** A file at the top is found before the standard module of its name, even by its own import. */
function selfImport({ path, line, top }: Import, library: string): Problem[] {
  if (path !== `${top}.py` || ![path, top].some((name) => existsSync(join(library, name)))) return [];
  const message = `${path} hides the standard module ${top}, and so imports itself. Delete or rename it`;
  return [{ path, line, message, errorType: 'ImportError' }];
}

export async function staticErrors(python: Interpreter, pyright: Pyright, all: Files): Promise<Problem[]> {
  const sources = sourcesOf(all).map(([path, text]): [string, string] => [path, plainText(text)]);
  if (sources.length === 0) return [];
  // Whatever else is found in a project that does not parse may be a mere consequence.
  const syntax = await syntaxErrors(python, sources);
  if (syntax.length > 0) return ordered(syntax);
  const files = new Map(sources);
  const imports = await importsOf(files);
  const hiding = imports.flatMap((each) => selfImport(each, python.library));
  if (hiding.length > 0) return ordered(hiding);
  const local = localModules(files);
  const missing = imports.flatMap((each) => {
    const message = each.optional ? null : missingModule(each, files, local);
    return message ? [{ path: each.path, line: each.line, message, errorType: 'ModuleNotFoundError' }] : [];
  });
  return ordered([
    ...missing,
    ...(await definiteProblems(await pyright.check(sources), files, imports, python.library)),
  ]);
}
