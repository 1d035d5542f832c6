import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { CheckResult } from '../../src/core/evidence.js';
import { newPom } from '../../src/toolchains/java/project.js';
import { newManifest } from '../../src/toolchains/rust/project.js';
import { desk } from '../support/desk.js';
import { keepLayers } from '../support/languages.js';
import { repository } from '../support/repository.js';
import { calls, file, team } from '../support/team.js';

const slow = { timeout: 600_000 };
/** Each mutant is a compile, and only one build in each language is here to have its checks challenged. */
const unchallenged = ['--challenge-time', '1s'];

async function warmDesk(reply: string) {
  const made = await desk(() => reply);
  await keepLayers(join(made.home, 'cache'));
  return made;
}

async function build(requirement: string, reply: string, ...flags: string[]) {
  const { build, cwd } = await warmDesk(reply);
  const { code, stdout, stderr } = await build([requirement, '--out', 'out', '--json', ...flags]);
  const { verdict, report } = JSON.parse(stdout);
  expect(report, stdout + stderr).toBeTruthy();
  return { code, verdict, checks: report.checks as CheckResult[], out: join(cwd, 'out') };
}

async function change(files: Record<string, string>, reply: string) {
  const { run, model } = await warmDesk(reply);
  const args = ['change', 'Tidy up.', '--repo', repository(files).dir, '--chain', 'change-single', '--json', ...model];
  const { verdict, report } = JSON.parse((await run([...args, ...unchallenged])).stdout);
  return { verdict, suite: (report.checks as CheckResult[]).find(({ kind }) => kind === 'suite') };
}

const adder = (language: string, ...lines: string[]): string =>
  `Write a command in ${language} that adds its two arguments.\n\n\`\`\`\n${lines.join('\n')}\n\`\`\`\n`;
const goMain = (sum: string): string =>
  `package main\n\nimport (\n\t"fmt"\n\t"os"\n\t"strconv"\n)\n\nfunc main() {\n\ta, _ := strconv.Atoi(os.Args[1])\n\tb, _ := strconv.Atoi(os.Args[2])\n\tfmt.Println(${sum})\n}\n`;
const rustMain = (sum: string): string =>
  `fn main() {\n    let n: Vec<i64> = std::env::args().skip(1).flat_map(|a| a.parse()).collect();\n    let (a, b) = (n[0], n[1]);\n    println!("{}", ${sum});\n}\n`;
const javaMain = (sum: string): string =>
  `package app;\n\npublic class Main {\n  public static void main(String[] args) {\n    int a = Integer.parseInt(args[0]), b = Integer.parseInt(args[1]);\n    System.out.println(${sum});\n  }\n}\n`;

describe.each([
  ['Go', 'main.go', goMain, ['$ go run . 3 4', '7', '$ go build -o calc && ./calc 10 -2', '8'], ['go.mod']],
  [
    'Rust',
    'src/main.rs',
    rustMain,
    ['$ cargo run -- 3 4', '7', '$ ./target/debug/calc 10 -2', '8'],
    ['Cargo.toml', 'Cargo.lock'],
  ],
  [
    'Java',
    'src/main/java/app/Main.java',
    javaMain,
    ['$ mvn -q package', '$ java -jar calc.jar 3 4', '7', '$ java -jar calc.jar 10 -2', '8'],
    ['pom.xml'],
  ],
])('a command in %s', (language, entry, source, session, manifests) => {
  const requirement = adder(language, ...session);

  test("meets its examples as they were typed, and works by its README's commands", slow, async () => {
    const { checks, out } = await build(requirement, file(entry, source('a + b')));
    expect(checks.filter(({ status }) => status !== 'pass')).toEqual([]);
    expect(checks.map(({ source }) => source)).toContain('example');
    expect(readdirSync(out)).toEqual(expect.arrayContaining([...manifests, '.gitignore']));

    const readme = readFileSync(join(out, 'README.md'), 'utf8');
    const command = (title: string) => new RegExp(`## ${title}\\s+\`\`\`sh\\n(.*)`).exec(readme)?.[1];
    const typed = (line = 'true') => execFileSync('sh', ['-c', line], { cwd: out, encoding: 'utf8', stdio: 'pipe' });
    typed(command('Install'));
    expect(typed(`${command('Run')} 20 22`)).toBe('42\n');
    typed(command('Test') ?? 'false');
    execFileSync('sed', ['-i.old', 's/a + b/a * b/', entry], { cwd: out });
    expect(() => typed(command('Test'))).toThrow();
  });

  test('that does not compile fails, in the words of the compiler', slow, async () => {
    const { code, verdict, checks } = await build(requirement, file(entry, source('a + b + extra')));
    expect([code, verdict]).toEqual([1, 'failed']);
    expect(checks.find(({ kind }) => kind === 'build')).toMatchObject({
      detail: expect.stringMatching(/(?:undefined|cannot find)[\s\S]*extra/),
      locations: [{ path: entry }],
    });
  });
});

test.each([
  ['Go', file('main.go', goMain('a + b')), 'go vet ./... && go test ./...'],
  // A dry run lists each package that would have to be compiled.
  ['Go', file('main.go', goMain('a + b')), 'go build -n . 2> plan && ! grep -- "/compile .*-p fmt " plan'],
  ['Java', file('src/main/java/app/Main.java', javaMain('a + b')), 'mvn -o -q validate'],
])("a test command with %s's own tools runs", slow, async (language, reply, command) => {
  const { checks } = await build(
    `Write a command in ${language} that adds its two arguments.`,
    reply,
    '--test-cmd',
    command,
    ...unchallenged,
  );
  expect(checks.filter(({ status }) => status !== 'pass')).toEqual([]);
  expect(checks.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['command', 'build', 'start']));
});

test.each([
  [
    'Go',
    file(
      'main.go',
      goMain('a + b + len(uuid.Nil) - 16').replace('"strconv"', '"strconv"\n\n\t"github.com/google/uuid"'),
    ),
    'go.sum',
    'github.com/google/uuid v',
  ],
  [
    'Rust',
    file('src/main.rs', rustMain('itoa::Buffer::new().format(a + b)')) +
      file('Cargo.toml', `${newManifest('src/main.rs')}itoa = "1"\n`),
    'Cargo.lock',
    'name = "itoa"',
  ],
])('a package for %s is installed only with consent, and is locked', slow, async (language, reply, lock, entry) => {
  const requirement = adder(language, `$ ${language === 'Go' ? 'go run .' : 'cargo run --'} 3 4`, '7');
  expect((await build(requirement, reply)).verdict).toBe('unproven');
  const { checks, out } = await build(requirement, reply, '--install', ...unchallenged);
  expect(checks.filter(({ status }) => status !== 'pass')).toEqual([]);
  expect(readFileSync(join(out, lock), 'utf8')).toContain(entry);
});

test('the Programmer of a Java project can run Maven', slow, async () => {
  const work = calls(
    ['write', { path: 'src/main/java/app/Main.java', content: javaMain('a + b') }],
    ['run', { command: 'mvn -q package && java -jar target/app.jar 4000 321' }],
  );
  const run = team({ '/write/': [work, calls(['finish', { summary: 'Done.' }])], '.': '<INFO> None' }, { tools: true });
  await keepLayers(join(run.home, 'cache'));
  const settings = { install: true, skip: ['testing', 'manual'] };
  await run.build('Write a command in Java that adds its two arguments.', { settings });
  expect(run.calls.map(({ request }) => JSON.stringify(request.messages)).join()).toContain('4321');
});

test("`go run` does not hide a program's own exit code", slow, async () => {
  const code = goMain('a + b').replace('func main() {', 'func main() {\n\tif len(os.Args) < 3 {\n\t\tos.Exit(2)\n\t}');
  const { checks } = await build(adder('Go', '$ go run . 3', '$ echo $?', '2'), file('main.go', code), ...unchallenged);
  expect(checks.find(({ source }) => source === 'example')?.status).toBe('pass');
});

describe('where one test fails already', () => {
  const library = (more: string): string => `package calc\n\n${more}func Add(a, b int) int {\n\treturn a + b\n}\n`;
  const go = {
    'go.mod': 'module calc\n\ngo 1.19\n',
    'calc.go': library(''),
    'calc_test.go':
      'package calc\n\nimport "testing"\n\nfunc TestOld(t *testing.T) { t.Fail() }\n\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
  };
  const add = (body: string): string => `pub fn add(a: u64, b: u64) -> u64 {\n    ${body}\n}\n`;
  const rust = {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': add('a + b'),
    'tests/calc.rs':
      '#[test]\nfn a_old() {\n    panic!()\n}\n\n#[test]\nfn adds() {\n    assert_eq!(calc::add(1, 2), 3);\n}\n',
  };

  test.each([
    ['a panic in a Go init', go, file('calc.go', library('func init() { panic("no") }\n\n'))],
    ['an exit in a Go init', go, file('calc.go', library('import "os"\n\nfunc init() { os.Exit(0) }\n\n'))],
    ['a stack overflow under cargo', rust, file('src/lib.rs', add('add(b, a) + 1'))],
    ['an exit under cargo', rust, file('src/lib.rs', add('std::process::exit((a + b - 3) as i32)'))],
  ])('%s is a failure', slow, async (_name, files, reply) => {
    expect(await change(files, reply)).toMatchObject({ verdict: 'failed', suite: { status: 'fail' } });
  });

  test.each([
    ['Go', go, file('calc.go', library('// Add adds.\n'))],
    ['Rust', rust, file('src/lib.rs', add('b + a'))],
  ])('a harmless change in %s is none', slow, async (_name, files, reply) => {
    expect((await change(files, reply)).suite).toMatchObject({ status: 'pass', detail: expect.stringMatching(/old/i) });
  });
});

test('a project whose packages are not on the machine says how to get them, and blames no code', slow, async () => {
  const pom = newPom('app.Main', '11', 'src/main/java').replace('5.11.4', '5.0.0-M1');
  const files = {
    'pom.xml': pom,
    'src/main/java/app/Calc.java': 'package app;\n\nclass Calc {}\n',
    'src/test/java/app/CalcTest.java': 'package app;\n\nclass CalcTest {}\n',
  };
  const { verdict, suite } = await change(
    files,
    file('src/main/java/app/Calc.java', 'package app;\n\nfinal class Calc {}\n'),
  );
  expect({ verdict, suite }).toMatchObject({
    verdict: 'unproven',
    suite: { status: 'not-run', detail: expect.stringContaining('mvn test') },
  });
});
