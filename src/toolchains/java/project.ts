import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import { named } from '../compiled/tools.js';

export const isTest = (path: string): boolean =>
  /(?:^|\/)src\/test\//.test(path) || /(?:^|\/)tests?\/[^/]*Tests?\.java$/.test(path);
/** The names that Surefire runs. */
export const holdsTests = (path: string): boolean =>
  isTest(path) && /\/(?:Test\w*|\w*(?:Tests?|TestCase))\.java$/.test(path);
export const compilerPlugin = 'org.apache.maven.plugins:maven-compiler-plugin';
export const pomsOf = (files: Files): Files => named(files, /(?:^|\/)pom\.xml$/);
export const field = (xml: string, name: string): string | undefined =>
  new RegExp(`<${name}>\\s*([^<]*?)\\s*</${name}>`).exec(xml)?.[1];

/** The text with these elements and all comments blanked, so that what is left stays in its place. */
export function without(xml: string, ...names: string[]): string {
  const pattern = ['<!--[\\s\\S]*?-->', ...names.map((name) => `<${name}>[\\s\\S]*?</${name}>`)].join('|');
  return xml.replace(new RegExp(pattern, 'g'), (text) => ' '.repeat(text.length));
}

/** A POM's own part, where its `<dependencies>` are those of the code. */
export const ownPart = (pom: string): string =>
  without(pom, 'dependencyManagement', 'profiles', 'build', 'reporting', 'parent');

export function declared(files: Files): { name: string; version?: string; forTests: boolean }[] {
  const poms = [...pomsOf(files).values()].map(ownPart);
  const modules = poms.map((pom) => field(without(pom, 'dependencies'), 'artifactId'));
  return poms
    .flatMap((pom) => without(pom, 'exclusions').match(/<dependency>[\s\S]*?<\/dependency>/g) ?? [])
    .filter((each) => !modules.includes(field(each, 'artifactId')))
    .map((each) => ({
      name: `${field(each, 'groupId')}:${field(each, 'artifactId')}`,
      version: field(each, 'version'),
      forTests: field(each, 'scope') === 'test',
    }));
}

/** The class of a file. Before the file is written, its folder tells the package. */
export function classOf(files: Files, path: string): string {
  const text = files.get(path);
  const folder = /(?:^|\/)src\/\w+\/java\/(.+)\/[^/]+$/.exec(path)?.[1]?.replaceAll('/', '.');
  const owner = text ? /^\s*package\s+([\w.]+)\s*;/m.exec(text)?.[1] : folder;
  return [owner, posix.parse(path).name].filter(Boolean).join('.');
}

export const isLibrary = (files: Files, entry: string): boolean =>
  Boolean(files.get(entry)) && !/\bvoid\s+main\s*\(/.test(files.get(entry) ?? '');
export const sourceRoot = (entry: string): string =>
  entry.startsWith('src/main/java/') ? 'src/main/java' : entry.startsWith('src/') ? 'src' : '.';

const indented = (text: string, by: number): string => text.replace(/^(?=.)/gm, ' '.repeat(by));
const plugin = (name: string, version: string, more = ''): string =>
  indented(
    `<plugin>\n  <artifactId>maven-${name}-plugin</artifactId>\n  <version>${version}</version>\n${indented(more, 2)}</plugin>\n`,
    6,
  );

/** Puts the dependencies into the jar, so that `java -jar` still works. */
export const shadePlugin = plugin(
  'shade',
  '3.6.0',
  `<configuration>
  <createDependencyReducedPom>false</createDependencyReducedPom>
  <transformers>
    <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
  </transformers>
</configuration>
<executions>
  <execution>
    <goals><goal>shade</goal></goals>
  </execution>
</executions>
`,
);

/** Maven's own generator has to be downloaded, and a program that needs no package should need no network. */
export function newPom(mainClass: string, release: string, root: string): string {
  const usual = root === 'src/main/java';
  const excluded = `<configuration>\n  <excludes><exclude>${root === '.' ? 'src/test' : 'test'}/**</exclude></excludes>\n</configuration>\n`;
  const manifest = `<configuration>\n  <archive>\n    <manifest><mainClass>${mainClass}</mainClass></manifest>\n  </archive>\n</configuration>\n`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>app</groupId>
  <artifactId>app</artifactId>
  <version>0.1.0</version>

  <properties>
    <maven.compiler.release>${release}</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.11.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>app</finalName>
${usual ? '' : `    <sourceDirectory>${root}</sourceDirectory>\n`}    <plugins>
${plugin('resources', '3.3.1')}${plugin('compiler', '3.13.0', usual ? '' : excluded)}${plugin('surefire', '3.5.2')}${plugin('jar', '3.4.2', manifest)}    </plugins>
  </build>
</project>
`;
}

/** The folder of the sources, if javac alone builds them as Maven would: there is no POM, or that of `newPom` unchanged. */
export function plainRoot(files: Files): string | undefined {
  const pom = files.get('pom.xml');
  if (pom === undefined)
    return named(files, /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?|build\.xml|BUILD(?:\.bazel)?)$/).size > 0
      ? undefined
      : '.';
  const root = field(pom, 'sourceDirectory') ?? 'src/main/java';
  const same =
    pom.replaceAll('\r', '') ===
    newPom(field(pom, 'mainClass') ?? '', field(pom, 'maven.compiler.release') ?? '', root);
  return same && /^[\w./]+$/.test(root) ? root : undefined;
}

/** The words after `java` that start the program, once it is packaged. */
export function javaArguments(files: Files, entry: string): string[] {
  const pom = without(files.get('pom.xml') ?? '<finalName>app</finalName><mainClass>');
  if (
    !/<mainClass>|<Main-Class>|spring-boot-maven-plugin/.test(
      without(pom.replace(/exec-maven-plugin[\s\S]*?<\/plugin>/, '')),
    )
  ) {
    return ['-cp', 'target/classes', classOf(files, entry)];
  }
  const own = without(ownPart(pom), 'dependencies');
  const name = (field(pom, 'finalName') ?? '$artifactId-$version').replace(
    /\$\{(?:project\.)?(\w+)\}|\$(\w+)/g,
    (_, braced, bare) => field(own, braced ?? bare) ?? field(pom, braced ?? bare) ?? '',
  );
  const assembled = pom.includes('jar-with-dependencies') && field(pom, 'appendAssemblyId') !== 'false';
  return ['-jar', `target/${name}${assembled ? '-jar-with-dependencies' : ''}.jar`];
}

/** The POM with one more dependency, indented as its others are. */
export function withDependency(pom: string, [group, artifact, version]: string[], forTests: boolean): string {
  const step = /^([ \t]+)<(?:modelVersion|artifactId)>/m.exec(pom)?.[1] ?? '  ';
  const end = pom.includes('\r\n') ? '\r\n' : '\n';
  const fields = Object.entries({ groupId: group, artifactId: artifact, version, scope: forTests && 'test' }).filter(
    ([, value]) => value,
  );
  const block = [
    '<dependency>',
    ...fields.map(([name, value]) => `${step}<${name}>${value}</${name}>`),
    '</dependency>',
  ].map((line) => step + line);
  const at = ownPart(pom).indexOf('</dependencies>');
  if (at >= 0) return `${pom.slice(0, at)}${[...block, ''].join(end + step)}${pom.slice(at)}`;
  return pom.replace(
    /<\/project>\s*$/,
    (last) => `${['<dependencies>', ...block, '</dependencies>'].map((line) => step + line + end).join('')}${last}`,
  );
}

export const typed = {
  launcher: String.raw`java(?: -(?:D|X|ea)\S*)*(?: -jar \S+\.jar|(?: -(?:cp|classpath) \S+)? [\w./]+)`,
  builder:
    '(?:javac|(?:mvn|\\./mvnw)(?=[^|;&]*(?:package|compile|install))(?![^|;&]*(?:exec|spring-boot):))[^|;&]*(?<! )',
};
