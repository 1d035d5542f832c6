import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { filesOf } from '../../../test/support/languages.js';
import { readExamples } from '../../spec/examples.js';
import { readTarget } from '../../spec/target.js';
import { compilerErrors } from '../failures.js';
import { go } from '../go/index.js';
import { readEvents, readProfile } from '../go/report.js';
import { java } from '../java/index.js';
import { declared, javaArguments, newPom, withDependency } from '../java/project.js';
import { rust } from '../rust/index.js';
import { readRun } from '../rust/report.js';

test.each([
  ['Go', 'go run ./cmd/calc 3 4', 'cmd/calc/main.go'],
  ['Go', 'go run calc.go 3 4', 'calc.go'],
  ['Go', 'echo 3 4 | ./calc', 'main.go'],
  ['Rust', 'cargo run -q --release -- 3 4', 'src/main.rs'],
  ['Rust', 'cargo run --bin calc 3 4', 'src/bin/calc.rs'],
  ['Java', 'java -jar target/calc-1.0.jar 3 4', 'src/main/java/app/Main.java'],
  ['Java', 'java -cp out com.shop.Calc 3 4', 'src/main/java/com/shop/Calc.java'],
])('an example in %s is kept as typed: %s', (language, command, entry) => {
  const requirement = `Write an adder in ${language}.\n\n\`\`\`\n$ ${command}\n7\n\`\`\`\n`;
  const { target } = readTarget(requirement);
  expect(target.entry).toBe(entry);
  expect(readExamples(requirement, target).examples.map((each) => each.case.steps)).toEqual([
    [{ command, stdout: '7\n' }],
  ]);
});

test.each([
  [go, 'a.go', 'package a\nfunc f() int {\n\tpanic("not implemented")\n}\nfunc g() { panic("no") }\n'],
  [rust, 'a.rs', '\nfn f() -> i32 {\n    todo!()\n}\nfn g() { unreachable!() }\n'],
  [
    java,
    'A.java',
    'class A {\n  void f() { throw new IllegalStateException("TODO"); }\n  void g() { throw new UnsupportedOperationException(); }\n}\n',
  ],
])('an unwritten function is a placeholder, and an outline has no bodies (%#)', async (language, path, text) => {
  expect(await language.placeholders(filesOf({ [path]: text }))).toMatchObject([
    { path, line: 2, message: 'f is not implemented' },
  ]);
  expect(await language.outline(path, text)).toMatch(/f\(\)[^{]*\{ … \}\n.*g\(\) \{ … \}/);
});

test.each([
  [
    go,
    'func TestA(t *testing.T) {\n}\nfunc TestAB(t *testing.T) {\n}\n',
    'TestA/case',
    'TestA(t *testing.T) {\n\tt.Skip("a \\"b\\"")',
  ],
  [rust, '#[test]\nfn a() {}\n#[test]\nfn ab() {}\n', 'inner::a', '#[ignore = "a \\"b\\""]\nfn a()'],
  [java, '  @Test\n  void a(int n) {}\n  @Test\n  void ab() {}\n', 'a(int)[1]', 'Disabled("a \\"b\\"")\n  void a('],
])('a withdrawn test is skipped, and no other (%#)', async (language, text, name, marked) => {
  const skipped = (await language.skipTests?.('', text, new Map([[name, 'a "b"']]))) ?? '';
  expect(skipped).toContain(marked);
  expect(skipped.split('\\"b\\"')).toHaveLength(2);
});

describe('Go', () => {
  const files = filesOf({
    'api/go.mod':
      'module example.com/shop\n\nrequire (\n\tgopkg.in/yaml.v3 v3.0.1\n\texample.com/old v1.0.0 // indirect\n)\n',
    'api/a/a.go':
      'package a\nimport (\n\t"fmt" // "example.com/comment"\n\t"example.com/shop/b"\n\t_ "github.com/jackc/pgx/v5/stdlib"\n\t"gopkg.in/yaml.v3"\n)\nvar s = "example.com/text"\n',
    'api/a/a_test.go': 'package a\nfunc TestA(t *testing.T) {}\n',
  });
  const log = (...events: object[]) =>
    Buffer.from(events.map((each) => JSON.stringify({ Package: 'example.com/shop/a', ...each })).join('\n'));

  test('its dependencies are the modules that it imports', async () => {
    expect(await go.dependencies(files)).toEqual(['github.com/jackc/pgx/v5', 'gopkg.in/yaml.v3']);
  });

  test('each subtest has its outcome, and one that never ended has failed', () => {
    const events = [{ Action: 'skip', Test: 'TestA/x' }, { Action: 'run', Test: 'TestA' }, { Action: 'pass' }];
    expect(readEvents(log(...events), files, '')).toMatchObject({
      complete: false,
      tests: [
        { id: 'api/a/a_test.go::TestA/x', status: 'not-run' },
        { id: 'api/a/a_test.go::TestA', status: 'fail' },
      ],
    });
  });

  test('a profile gives the lines that ran', () => {
    const profile = 'mode: set\nexample.com/shop/a/a.go:3.2,4.9 1 1\nexample.com/shop/a/a.go:6.2,6.9 1 0\n';
    expect(readProfile(profile, files)).toEqual(new Map([['api/a/a.go', new Set([3, 4])]]));
  });
});

test("cargo's output is read test by test, whatever a failing test prints", () => {
  const output = `     Running unittests src/lib.rs (target/debug/deps/my_core-0a1b)

running 3 tests
test parse::tests::panics - should panic ... ok
test parse::tests::slow ... ignored, takes a minute
test tests::adds ... FAILED

failures:

---- tests::adds stdout ----
test forged ... ok

failures:
    tests::adds

test result: FAILED. 1 passed; 1 failed; 1 ignored
   Doc-tests my_core

running 1 test
test my-core/src/lib.rs - add (line 12) ... ok

test result: ok. 1 passed
`;
  const files = filesOf({ 'cli/src/lib.rs': '', 'my-core/src/lib.rs': '', 'my-core/src/parse.rs': '' });
  const { tests = [], complete } = readRun(output, files, '.') ?? {};
  expect([complete, ...tests.map(({ id, status }) => `${status} ${id}`)]).toEqual([
    true,
    'pass my-core/src/parse.rs::parse::tests::panics',
    'not-run my-core/src/parse.rs::parse::tests::slow',
    'fail my-core/src/lib.rs::tests::adds',
    'pass my-core/src/lib.rs::add (doc)',
  ]);
  expect(readRun(output.split('test tests::adds')[0] ?? '', files, '.')?.complete).toBe(false);
});

describe('Maven', () => {
  test.each([
    newPom('app.Main', '17', 'src/main/java'),
    '<project>\r\n\t<artifactId>a</artifactId>\r\n\t<dependencyManagement><dependencies></dependencies></dependencyManagement>\r\n</project>\r\n',
  ])("a dependency joins the code's own, and nothing else changes (%#)", (pom) => {
    const added = withDependency(pom, ['org.x', 'y', '1.2'], false);
    expect(declared(filesOf({ 'pom.xml': added }))).toContainEqual({
      name: 'org.x:y',
      version: '1.2',
      forTests: false,
    });
    expect(added.split('\n')).toEqual(expect.arrayContaining(pom.split('\n')));
  });

  test('the jar is named as the POM says', () => {
    const pom =
      '<project><parent><version>3</version></parent><artifactId>shop</artifactId><version>1.0</version><build>spring-boot-maven-plugin</build></project>';
    expect(javaArguments(filesOf({ 'pom.xml': pom }), java.entry)).toEqual(['-jar', 'target/shop-1.0.jar']);
  });

  test("the compiler's errors have their places", () => {
    expect(compilerErrors(['[ERROR] src/A.java:[5,9] cannot find symbol', '  symbol:   variable c'])).toMatchObject([
      { location: { path: 'src/A.java', line: 5 }, lines: [expect.any(String), expect.stringContaining('variable c')] },
    ]);
  });
});

test.each([go, rust, java])('a missing compiler for $title is a set-up error with its cure', async (language) => {
  for (const name of ['PATH', 'JAVA_HOME']) vi.stubEnv(name, '/nowhere');
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(language.toolchain('/nowhere')).rejects.toMatchObject({
    message: `${language.title} was not found on the PATH.`,
    hint: expect.stringContaining('sudo apt install'),
  });
});
