import { describe, expect, test } from 'vitest';
import { languageFor, languageOfPath } from '../../src/toolchains/index.js';
import type { Language } from '../../src/toolchains/language.js';
import { runCommand } from '../../src/toolchains/run-command.js';
import { commandForFile, commandsFor, holdsTests, testAdvice } from '../../src/toolchains/units.js';
import { openBench } from './languages.js';

/** A small project in one language, and two ways to damage its file `source`. */
export interface Sample {
  files: Record<string, string>;
  /** What its tests need from a registry. */
  packages?: string[];
  source: string;
  /** It compiles, and fails the test whose name holds `adds`. */
  wrong: string;
  /** It does not compile or parse. */
  broken: string;
  /** It passes the test too. A line that ends in `// ran` runs in that test, and one that ends in `// missed` does not. */
  traced?: string;
}

/** What every toolchain must do, with its real tools, in the real sandbox. */
export async function contract(language: Language, sample: Sample): Promise<void> {
  const { files, packages = [], source, wrong, broken, traced } = sample;
  const { toolchain, toolchains, box, ...bench } = await openBench(language.name);
  const project = (own: Record<string, string>) =>
    bench.project(
      own,
      packages.map((name) => ({ name, status: 'installed' })),
    );

  async function ownChecks(code: string | undefined, existing: boolean, wanted: RegExp) {
    const made = await project({ ...files, ...(code !== undefined && { [source]: code }) });
    const given = existing ? { ...made, live: (await project(files)).dir } : made;
    const opened = await box(given);
    const results = [];
    for (const command of commandsFor(given.files, [source]).filter(({ checks }) => wanted.test(checks)))
      results.push({ ...command, ...(await runCommand(opened, given, command)) });
    return results;
  }

  test('it is registered under its names and extensions', () => {
    for (const name of [language.name, ...language.aliases]) expect(languageFor(name)).toBe(language);
    expect(languageOfPath(language.entry)).toBe(language);
    expect([language.checked, language.isSource(source), language.isTest(source)]).toEqual([true, true, false]);
    expect(toolchain.description).toMatch(/\d/);
  });

  test('a new test gets a free path at which it is known for a test', () => {
    const { path } = testAdvice(new Map(Object.entries(files)), source, 'a request');
    expect([path in files, holdsTests(path), language.isTest(path)]).toEqual([false, true, true]);
  });

  describe.each([
    ['a new project', false],
    ['an existing project', true],
  ])('in %s', (_name, existing) => {
    test('right code passes its own checks', async () => {
      const results = await ownChecks(undefined, existing, /build|tests|types|lint/);
      expect(results.filter(({ passed }) => !passed)).toEqual([]);
      const reported = results.flatMap(({ tests = [] }) => tests.map(({ name, status }) => `${status} ${name}`));
      expect(reported).toEqual([expect.stringMatching(/^pass .*adds/i)]);
    });

    test('wrong code fails a test, by name', async () => {
      const failures = (await ownChecks(wrong, existing, /tests/)).flatMap((ran) => ran.failures);
      expect(failures.map(({ name }) => name)).toEqual([expect.stringMatching(/adds/i)]);
    });
  });

  test('one test file is run alone', async () => {
    for (const [code, status] of [
      [files[source]!, 'pass'],
      [wrong, 'fail'],
    ] as const) {
      const made = await project({ ...files, [source]: code });
      expect(await toolchains.test(await box(made), made, Object.keys(files).filter(holdsTests))).toMatchObject([
        { status },
      ]);
    }
  });

  if (traced) {
    test('its tests tell the lines that they ran from those that they did not', async () => {
      const made = await project({ ...files, [source]: traced });
      const command = commandForFile(made.files, Object.keys(files).find(holdsTests)!)!;
      const { passed, output, coverage } = await runCommand(await box(made), made, command, { coverage: true });
      expect(passed, output).toBe(true);
      const told = (at: number): string => (coverage?.get(source)?.has(at + 1) ? 'ran' : 'missed');
      expect(traced.split('\n').map((line, at) => line.replace(/(?:ran|missed)$/, told(at)))).toEqual(
        traced.split('\n'),
      );
    });
  }

  test('code that does not compile is found, with its file', async () => {
    const problems = await toolchain.staticErrors(await project({ ...files, [source]: broken }));
    const builds = problems ? [] : await ownChecks(broken, false, /build/);
    const places = problems ?? builds.flatMap(({ failures }) => failures.map(({ location }) => location));
    expect(places[0]?.path).toBe(source);
  });
}
