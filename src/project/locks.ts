import type { Files } from '../core/snapshot.js';
import { kindOf } from './loss.js';
import { clausesOf, nameOf, namesFile } from './request.js';

/** Files that steer agents or run outside the sandbox, each with the words that name it besides its path. */
const steering: [RegExp, RegExp?][] = [
  [/(?:^|\/)(?:AGENTS|CLAUDE)\.md$|(?:^|\/)surefoot\.ya?ml$|^\.(?:claude|surefoot)\//i],
  [
    /^\.(?:husky|githooks)\/|^\.?(?:pre-commit-config|lefthook)\.ya?ml$/i,
    /\b(?:git hooks?|pre-(?:commit|push)|husky)\b/i,
  ],
  [
    /^\.(?:github\/(?:workflows|actions)|circleci|buildkite|(?:gitea|forgejo)\/workflows)\/|^(?:\.gitlab-ci|\.travis|(?:azure|bitbucket)-pipelines)\.ya?ml$|^Jenkinsfile$/i,
    /\bCI\b|\b(?:GitHub|[Cc]ontinuous) (?:Actions?|workflows?|integration)\b/,
  ],
];

/** Whether only the user may change this file. `words` are their own. */
export function isReserved(path: string, old: string, words: string): boolean {
  const asked = clausesOf(words).join('\n');
  if (path === 'SPEC.md' && old.includes('<!-- surefoot spec')) return !namesFile(asked, path);
  return steering.some(([paths, alias]) => paths.test(path) && !namesFile(asked, path) && !alias?.test(asked));
}

/** Whether a change alters how the tests are run, which the user has not asked for. */
export function altersTestRun(
  { path, old, text }: { path: string; old: string; text: string },
  files: Files,
  command: string,
  words: string,
): boolean {
  // "Make check.sh pass" is about the code.
  const asked = clausesOf(words).filter((clause) => !/\b(?:pass|fail|green|succeed)/i.test(clause));
  const naming = asked.filter((clause) => namesFile(clause, path));
  const [was, is] = [testSettings(path, old, command), testSettings(path, text, command)];
  // A project may get its first test script, but not a makefile that is read in place of its own.
  const firstScript = was === '' && /(?:^|\/)(?:package\.json|Makefile|[Jj]ustfile)$/.test(path);
  if (was !== is && !firstScript) return !naming.some((clause) => /test|check/i.test(clause));
  if (naming.length > 0 || !files.has(path) || !/\.(?:sh|bash|py|[cm]?[jt]s|rb|pl)$|(?:^|\/)[^./]+$/.test(path))
    return false;

  const settings = [...files].map(([other, content]) => testSettings(other, content, command));
  // A command may also start the program itself, to compare what it prints.
  const started = [command, ...settings].flatMap((lines) =>
    Array.from(
      lines.matchAll(/(?:^|&&|[;"\t])\s*@?(?:(?:\w*sh|python3?|node|tsx|ruby|perl) )?([\w./-]+)(?![^\n;&"]*[|>])/gm),
    ),
  );
  const isOnlyCode = ![...files.keys()].some(
    (other) => other !== path && kindOf(other) === 'code' && /\w\.\w+$/.test(other),
  );
  const isProgram = isOnlyCode || /^(?:src|lib|bin)\/|(?:^|\/)(?:main|app|index|cli|server)\b[^/]*$/.test(path);
  return (
    (!isProgram || /test|check|verif/i.test(nameOf(path))) &&
    started.some(([, script]) => script?.replace(/^\.\//, '') === path)
  );
}

/** The settings of Cargo, Maven and Gradle that leave tests out or forgive them. */
const switches =
  /\b(?:(?:auto|doc)?tests?|harness) *= *false|(?:skipTests|test\.skip|testFailureIgnore)>true|ignoreFailures *= *true/g;

/** The part of a project's own settings file that says how its tests are run. */
function testSettings(path: string, text: string, command: string): string {
  const name = nameOf(path);
  if (name === 'pyproject.toml' || name === 'setup.cfg') {
    const sections = text.split(/^(?=\[)/m).filter((section) => /^\[tool[.:]pytest/.test(section));
    return sections.map((section) => section.trim()).join('\n');
  }
  if (/^(?:GNU)?makefile$|^justfile$/i.test(name)) {
    const entries = text.matchAll(/^([\w.-]+) *(?:[:?+]?=|:)((?:.*\\\n)*.*(?:\n+[\t ].*)*)/gm);
    return reached(
      Array.from(entries, ([, key = '', body = '']) => [key, body.trimEnd()]),
      command,
    );
  }
  if (/^(?:Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?)$/.test(name)) return text.match(switches)?.join('\n') ?? '';
  if (/^vite\.config\./.test(name)) return /^([ \t]+)test: *\{(?:.*\},?$|[\s\S]*?^\1\})/m.exec(text)?.[0] ?? '';
  if (name !== 'package.json') return '';
  try {
    const { scripts = {}, jest, mocha, ava } = JSON.parse(text);
    const own = Object.entries<string>(scripts).filter(([, line]) => !line.includes('no test specified'));
    return reached(own, command) + [jest, mocha, ava].map((setting) => JSON.stringify(setting)).join('');
  } catch {
    return '';
  }
}

/** The targets or scripts that test, with those that they call. A list of sources and the build are free to change. */
function reached(entries: [name: string, body: string][], command: string): string {
  const free = /^(?:all|build|clean|install)$|src|source|obj|flags|libs/i;
  const calls = (body: string, name: string): boolean => !free.test(name) && body.split(/[^\w:.-]+/).includes(name);
  const held = new Set(
    entries.filter(
      ([name]) => /^(?:pre|post)?test|^(?:(?:type-?)?check|SHELL|\.IGNORE)$/.test(name) || calls(command, name),
    ),
  );
  for (const [, body] of held) for (const entry of entries) if (calls(body, entry[0])) held.add(entry);
  return Array.from(held, ([name, body]) => `${name}:\t${body}\n`)
    .sort()
    .join('');
}
