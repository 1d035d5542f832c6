import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import type { TestOutcome, Units } from '../language.js';
import { relative, shellPath, within } from '../paths.js';
import { brief } from '../printed.js';
import { shell } from '../tool-box.js';
import { trace, traced } from './coverage.js';
import { classOf, holdsTests, isTest, plainRoot, pomsOf } from './project.js';

export function javac(files: Files, root: string, output: string): string {
  const sources = [...files.keys()].filter((path) => path.endsWith('.java') && within(root, path) && !isTest(path));
  return `javac -encoding UTF-8 -d ${output} ${relative('.', sources)}`;
}

/** A module is built with those that it needs, from the outermost POM. */
function maven(files: Files, dir: string, words: string): string {
  const [top = dir] = [...pomsOf(files).keys()]
    .map(posix.dirname)
    .filter((each) => within(each, dir))
    .sort((a, b) => a.length - b.length);
  const module = posix.relative(top, dir);
  return `mvn -B -q ${module ? `-f ${shellPath(posix.relative(dir, top))} -pl ${shellPath(module)} -am ` : ''}${words}`;
}

/** Plugins that a project configures in order to be held to them. */
const linters = { 'maven-checkstyle-plugin': 'checkstyle:check', 'maven-pmd-plugin': 'pmd:check' };
const formatters = {
  'spotless-maven-plugin': 'spotless:apply',
  'fmt-maven-plugin': 'fmt:format',
  'spring-javaformat-maven-plugin': 'spring-javaformat:apply',
};

async function readReports(xml: string, files: Files): Promise<TestOutcome[]> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    parseTagValue: false,
    htmlEntities: true,
  });
  const paths = new Map(
    [...files.keys()].filter((path) => path.endsWith('.java')).map((path) => [classOf(files, path), path]),
  );
  const counts = new Map<string, number>();
  type Written = { name?: string; classname?: string } & Partial<Record<'failure' | 'error' | 'skipped', unknown>>;
  const cases = xml
    .split(/(?=<\?xml )/)
    .flatMap((report): Written[] => [parser.parse(report).testsuite?.testcase ?? []].flat());
  return cases.map(({ name: method = '', classname = '', failure, error, skipped }) => {
    const [owner = '', ...nested] = classname.split('$');
    const file = paths.get(owner) ?? owner;
    const plain = [...nested, method].filter(Boolean).join('.');
    const count = (counts.get(`${file}::${plain}`) ?? 0) + 1;
    counts.set(`${file}::${plain}`, count);
    const name = count > 1 ? `${plain} (${count})` : plain;
    const [fault] = [failure ?? error ?? []].flat() as (string | { '#text'?: string; message?: string })[];
    const trace = typeof fault === 'object' ? (fault['#text'] ?? fault.message ?? '') : (fault ?? '');
    const detail = brief(trace.replace(/^\s+at (?:java\.|jdk\.|org\.junit\.|org\.apache\.maven\.).*\n?/gm, ''));
    const status = fault !== undefined ? 'fail' : skipped !== undefined ? 'not-run' : 'pass';
    return { id: name ? `${file}::${name}` : file, file, name, status, detail };
  });
}

const reports = "find . -path '*/target/*-reports/*' -name 'TEST-*.xml'";

export const units: Units = {
  sources: /\.java$/,
  manifests: ['pom.xml'],
  holdsTests,
  commands(files, dir) {
    const root = dir === '.' ? plainRoot(files) : undefined;
    const plain =
      root &&
      [...files.keys()].some((path) => path.endsWith('.java') && !isTest(path)) &&
      javac(files, root, '"$TMPDIR/classes"');
    if (!files.has(posix.join(dir, 'pom.xml'))) return { build: plain || false };
    const poms = [...pomsOf(files).values()].join('');
    const configured = (plugins: Record<string, string>): string[] =>
      Object.entries(plugins).flatMap(([name, goal]) => (poms.includes(name) ? goal : []));
    const [lint, [format]] = [configured(linters), configured(formatters)];
    return {
      build: plain || maven(files, dir, 'compile'),
      tests: [...files.keys()].some((path) => within(dir, path) && holdsTests(path)) && maven(files, dir, 'test'),
      lint: lint.length > 0 && maven(files, dir, lint.join(' ')),
      format: format !== undefined && maven(files, dir, format),
    };
  },
  commandForFile: (files, [dir = '.'], path) => ({
    dir,
    line: maven(
      files,
      dir,
      `test -Dsurefire.failIfNoSpecifiedTests=false -Dtest=${shellPath(`${classOf(files, path)}*`)}`,
    ),
  }),
  newTest: (_files, [dir = '.'], source) => ({
    folder: posix.join(dir, 'src/test/java', /src\/main\/java\/(.*)/.exec(`${posix.dirname(source)}/`)?.[1] ?? ''),
    name: (topic) => `${topic}Test.java`,
    guide: 'Use the test framework of pom.xml, and name the class as its file.',
  }),
  obstacle: (output) =>
    /in offline mode|No plugin found for prefix/.test(output)
      ? "Maven's plugins or the project's libraries are not on this machine. Pass --install, or run `mvn test` in the project once."
      : undefined,
  trace,
  async watch({ box, project: { files }, command }) {
    if (pomsOf(files).size === 0) return null;
    await shell(box, `${reports} -delete`);
    return {
      line: traced(command.line),
      async read(output) {
        const { output: paths } = await shell(box, `${reports} | sort`);
        const written = await Promise.all(paths.split('\n').filter(Boolean).map(box.read));
        const died = /The forked VM terminated without properly saying goodbye|Error occurred in starting fork/.test(
          output,
        );
        if (written.length === 0 && !died) return null;
        return {
          tests: await readReports(written.map((bytes) => Buffer.from(bytes ?? []).toString()).join(''), files),
          complete: !died,
        };
      },
    };
  },
};
