import { posix } from 'node:path';
import type { Case } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import type { CaseSetting } from '../cases.js';
import { deliveredCases, runnerText } from '../compiled/cases.js';
import { literal, markTests, outlineOf, placeholdersIn } from '../compiled/source.js';
import { genericLanguage } from '../generic/index.js';
import type { Language } from '../language.js';
import { commentedOut } from '../outcomes.js';
import { shellPath } from '../paths.js';
import { generalRules } from '../rules.js';
import { mutation } from './mutation.js';
import {
  dependencies,
  holdsTests,
  ignored,
  importsOf,
  mainPackage,
  modulesOf,
  required,
  sourcesOf,
  typed,
} from './project.js';
import { units } from './units.js';

function caseTests(cases: Case[], entry: string, setting: CaseSetting): Files {
  const tests = deliveredCases(cases, typed, setting).map(({ name, title, port, files, steps }) => {
    const given = files.map(([path, text]) => `${path}: ${text}`).join(', ');
    const lines = steps.map((step) => `\t\t{${step.join(', ')}},\n`).join('');
    return `\n// ${title}\nfunc Test_${name}(t *testing.T) {\n\trun(t, ${port}, map[string]string{${given}}, []step{\n${lines}\t})\n}\n`;
  });
  const main = `\nconst mainPackage = ${literal(mainPackage(setting.files, entry) ?? '.')}\n`;
  return new Map([
    [
      'tests/cases/cases_test.go',
      [runnerText(new URL('case-runner.go.txt', import.meta.url), setting), main, ...tests].join(''),
    ],
  ]);
}

export const go: Language = genericLanguage({
  name: 'go',
  aliases: ['golang'],
  spelling: 'Go|[Gg]olang',
  tags: { go: 'go golang' },
  checked: true,
  mutation: () => mutation,
  typed,
  entryIn: (text) => /\bgo run \.\/([\w/-]*\w)/.exec(text)?.[1]?.concat('/main.go'),
  units,
  guide: {
    rules: (kind) => [
      ...generalRules[kind],
      'The module is named app. Use only the standard library unless a package is asked for.',
    ],
    opening: () => '',
    tests:
      "Write tests with the testing package, in files named <topic>_test.go beside the code and in the code's own package. " +
      'To use the program as a user does, build it into t.TempDir() with `go build -o` and start that with os/exec. In a shell, `go build -o bin/app` makes ./bin/app.',
  },
  isTest: (path) => holdsTests(path) || /(?:^|\/)testdata\//.test(path),
  outline: async (path, text) => (path.endsWith('.go') ? outlineOf('go', text) : ''),
  placeholders: (files) =>
    placeholdersIn('go', sourcesOf(files), /^panic\("(?:not (?:yet )?implemented|unimplemented|todo)/i),
  dependencies: async (files) => dependencies(files),
  declared: async (files) => [...required(files, false).keys()],
  kindOf: async (files) =>
    [...sourcesOf(files)].some(
      ([path, text]) => !holdsTests(path) && /\bListenAndServe(?:TLS)?\(|\bhttp\.Serve\(/.test(text),
    ) || importsOf(files).some((path) => /^github\.com\/(?:gin-gonic\/gin|labstack\/echo|gofiber\/fiber)\b/.test(path))
      ? 'server'
      : null,
  async manifest(files) {
    const module = modulesOf(files).size > 0 ? [] : [['go.mod', 'module app\n\ngo 1.22\n'] as const];
    return new Map([...module, ['.gitignore', files.get('.gitignore') ?? ignored]]);
  },
  scaffolds: () => ({ packages: [] }),
  caseTests,
  async skipTests(_path, text, reasons) {
    // A file without its package clause would stop the whole package.
    if (reasons.has(''))
      return `${/^package \w+/m.exec(text)?.[0] ?? 'package main'}\n\n${commentedOut('//', text, reasons)}`;
    return markTests(
      text,
      reasons,
      /^func (Test\w*)\(\w+ \*testing\.T\) \{/gm,
      (head, reason) => `${head}\n\t${/\((\w+)/.exec(head)?.[1]}.Skip(${reason})\n`,
    );
  },
  commands(files, entry) {
    const main = mainPackage(files, posix.normalize(entry));
    return {
      // Not `go run`, which turns every exit code into 1.
      ...(main && { install: `go build -o bin/app ${shellPath(main)}`, run: './bin/app' }),
      ...([...files.keys()].some(holdsTests) && { test: 'go test ./...' }),
    };
  },
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
});
