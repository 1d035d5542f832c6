import type { Exit } from '../../sandbox/sandbox.js';
import { readsArguments } from '../../toolchains/cases.js';
import type { Project } from '../../toolchains/language.js';
import { codeHas, lastLines, type ProbeInput, sources } from './probe.js';

export const readsInput =
  /\b(input|getpass|cmdloop|prompt|confirm)\s*\(|\bstdin\b|\b(fileinput|readline|inquirer|questionary)\b|\b(open|read|readFile|readFileSync|readSync)\(\s*0\b|Prompt\.ask/;

/** The code is wrong whatever it is given. */
export function isDefinite(errorType: string, stderr: string): boolean {
  const said = lastLines(stderr, 30);
  // Parsing an empty input as JSON, a number or an expression is a SyntaxError too.
  if (errorType === 'SyntaxError') return !/\bJSON\b|to a BigInt|File "<(string|unknown)>"|at eval /.test(said);
  return (
    /^(NameError|ReferenceError|ImportError|ModuleNotFoundError|IndentationError|TabError)$/.test(errorType) ||
    /MODULE_NOT_FOUND|ERR_REQUIRE_ESM|Assignment to constant|AttributeError: (partially initialized )?module /.test(
      said,
    )
  );
}

/** What a bare start withheld, besides standard input, that would explain this error. Null if nothing would. */
export function withheld({ project, toolchain, requirement }: ProbeInput, exit: Exit): string | null {
  const crash = toolchain.crash(exit, project);
  if (crash && isDefinite(crash.errorType, exit.stderr)) return null;
  const said = lastLines(crash ? exit.stderr : `${exit.stdout}\n${exit.stderr}`, 30);
  if (!crash && /^\s*usage\b/im.test(said)) return 'arguments';

  const variable = requirement.match(/\b[A-Z][A-Z\d_]{2,60}\b/g)?.find((name) => said.includes(name));
  if (variable && /environment|\benv\b/i.test(requirement) && codeHas(project, /\b(environ|getenv|process\.env)\b/)) {
    return `the environment variable ${variable}`;
  }
  const missing = /(?:No such file or directory: |ENOENT: no such file or directory, \w+ )'([^'\n]+)'/.exec(said)?.[1];
  if (missing || /not found|not exist|no such file|(cannot|could not|unable to) (open|read|find)/i.test(said)) {
    const name = missing?.split('/').at(-1);
    if (name && requirement.includes(name)) return `the file ${name}`;
    if (/\b(read|load|pars|open|input|given)[^\n]{0,80}(\bfiles?\b|\w\.(txt|csv|json|log)\b)/i.test(requirement)) {
      return 'an input file';
    }
  }
  if (codeHas(project, readsArguments) && !precedesArguments(project, crash?.locations ?? [])) return 'arguments';
  return null;
}

/** The error came from a top-level line of the entry file, above the first look at the arguments. */
function precedesArguments(project: Project, locations: { path: string; line: number }[]): boolean {
  const [where, ...callers] = locations;
  if (!where || callers.length > 0 || where.path !== project.entry) return false;
  if (sources(project).some(([path, text]) => path !== project.entry && readsArguments.test(text))) return false;
  const above = (project.files.get(project.entry) ?? '').split('\n').slice(0, where.line);
  return /^\S/.test(above.at(-1) ?? '') && !above.some((line) => readsArguments.test(line));
}
