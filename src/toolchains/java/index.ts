import { quote } from 'shell-quote';
import type { Case } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import type { CaseSetting } from '../cases.js';
import { deliveredCases, runnerText } from '../compiled/cases.js';
import { markTests, outlineOf, placeholdersIn } from '../compiled/source.js';
import { named } from '../compiled/tools.js';
import { genericLanguage } from '../generic/index.js';
import type { Language } from '../language.js';
import { commentedOut } from '../outcomes.js';
import { generalRules } from '../rules.js';
import { mutation } from './mutation.js';
import {
  classOf,
  compilerPlugin,
  declared,
  field,
  holdsTests,
  isLibrary,
  isTest,
  javaArguments,
  newPom,
  plainRoot,
  sourceRoot,
  typed,
} from './project.js';
import { units } from './units.js';

const sourcesOf = (files: Files): Files => named(files, /\.java$/);

const isNew = (files: Files): boolean =>
  !files.has('pom.xml') && plainRoot(files) !== undefined && sourcesOf(files).size > 0;

/** With a POM of its own, even a program that uses no library needs Maven's plugins, for which one stands. */
function needed(files: Files, tested: boolean): string[] {
  const libraries = declared(files).flatMap(({ name, forTests }) => (tested || !forTests ? name : []));
  const plugins = libraries.length === 0 && files.has('pom.xml') && !plainRoot(files) ? [compilerPlugin] : [];
  return [...new Set([...libraries, ...plugins])].sort();
}

function caseTests(cases: Case[], entry: string, setting: CaseSetting): Files {
  const tests = deliveredCases(cases, typed, setting).map(({ name, title, port, files, steps }) => {
    const given = files.map((file) => `{${file.join(', ')}}`).join(', ');
    const lines = steps.map((step) => `,\n                step(${step.join(', ')})`).join('');
    return `\n    // ${title}\n    @Test\n    void ${name}() throws Exception {\n        run(${port}, new String[][] {${given}}${lines});\n    }\n`;
  });
  const runner = runnerText(new URL('case-runner.java.txt', import.meta.url), setting).replace('{main}', () =>
    classOf(setting.files, entry),
  );
  return new Map([['src/test/java/CasesTest.java', runner.replace(/\}\n$/, () => `${tests.join('')}}\n`)]]);
}

export const java: Language = genericLanguage({
  name: 'java',
  tags: { java: 'java' },
  checked: true,
  mutation: () => mutation,
  entry: 'src/main/java/app/Main.java',
  typed,
  entryIn: (text) =>
    /(?:\$ |`)java (?:-cp \S+ )?((?:[a-z]\w*\.)*[A-Z]\w*)(?![\w.])/
      .exec(text)?.[1]
      ?.replaceAll('.', '/')
      .replace(/.+/, 'src/main/java/$&.java'),
  units,
  guide: {
    rules: (kind) => [
      ...generalRules[kind],
      'Use only the JDK unless a library is asked for. Maven builds it into target/app.jar, and pom.xml is made for you: write it only to list such a library, with JUnit 5 and a jar that `java -jar` starts. While there is none, try your code with javac.',
    ],
    opening: () => '',
    tests:
      'Write JUnit 5 tests in files named src/test/java/<package folder>/<Topic>Test.java. To use the program as a user does, ' +
      'start `java -cp <the property java.class.path> <main class>` with a ProcessBuilder.',
  },
  isTest,
  outline: async (path, text) => (path.endsWith('.java') ? outlineOf('java', text) : ''),
  placeholders: (files) =>
    placeholdersIn('java', sourcesOf(files), /^throw new \w+\("(?:not (?:yet )?implemented|unimplemented|todo)/i),
  dependencies: async (files) => needed(files, [...files.keys()].some(holdsTests)),
  // A new project's POM is written with the first install, and always has JUnit.
  declared: async (files) => needed(isNew(files) ? new Map([['pom.xml', newPom('', '', '.')]]) : files, true),
  async kindOf(files) {
    const has = (pattern: RegExp): boolean =>
      [...sourcesOf(files)].some(([path, text]) => !isTest(path) && pattern.test(text));
    if (has(/\bHttpServer\.create\(|\bnew ServerSocket\(|@RestController\b|\bJavalin\.create\(/)) return 'server';
    return has(/\b(?:new|extends) JFrame\b/) ? 'window' : null;
  },
  async manifest(files, entry) {
    const main = classOf(files, entry);
    const pom = files.get('pom.xml') ?? newPom(main, '17', sourceRoot(entry));
    // The entry may have moved to another package since the POM was made.
    const before = plainRoot(files) && field(pom, 'mainClass');
    return new Map([
      ['pom.xml', before ? pom.replace(`>${before}</mainClass>`, () => `>${main}</mainClass>`) : pom],
      ['.gitignore', files.get('.gitignore') ?? 'target/\n'],
    ]);
  },
  scaffolds: () => ({ packages: ['org.junit.jupiter:junit-jupiter'], optional: true }),
  caseTests,
  skipTests: async (_path, text, reasons) =>
    reasons.has('')
      ? commentedOut('//', text.replaceAll('\\u', '\\\\u'), reasons)
      : markTests(
          text,
          reasons,
          /^[ \t]*(?:@\w+ )*(?:public )?void (\w+)\(/gm,
          (head, reason) => `${/^\s*/.exec(head)?.[0]}@org.junit.jupiter.api.Disabled(${reason})\n${head}`,
        ),
  commands: (files, entry) => ({
    install: 'mvn -q -DskipTests package',
    ...(!isLibrary(files, entry) && { run: quote(['java', ...javaArguments(files, entry)]) }),
    ...([...files.keys()].some(holdsTests) && { test: 'mvn test' }),
  }),
  toolchain: async (cacheDir) => (await import('./toolchain.js')).openToolchain(cacheDir),
});
