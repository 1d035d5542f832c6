import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import which from 'which';
import { SurefootError } from '../../core/error.js';
import type { PackageStatus } from '../../core/evidence.js';
import { proxyAuthority } from '../../sandbox/network.js';
import { type Box, combined, type Tools } from '../../sandbox/sandbox.js';
import { framesIn } from '../compiled/source.js';
import { alsoAs, createWarmer, mayFetch, named, outermost, readyBy, refusal } from '../compiled/tools.js';
import { idleToolchain } from '../generic/index.js';
import type { Project, Site, Toolchain } from '../language.js';
import { shellPath } from '../paths.js';
import { registryAccess, toolSettings } from '../registries.js';
import { compilerLimits, inToolBox, shell } from '../tool-box.js';
import { jacoco } from './coverage.js';
import {
  classOf,
  compilerPlugin,
  declared,
  isLibrary,
  javaArguments,
  newPom,
  plainRoot,
  pomsOf,
  shadePlugin,
  sourceRoot,
  typed,
  withDependency,
} from './project.js';
import { mavenRegistry } from './registry.js';
import { javac } from './units.js';

const repository = '~/.m2/repository';
const coordinates = /^\w[\w.-]*:\w[\w.-]*(?::\w[\w.-]*)?$/;
const absent = /Could not find artifact|was not found in|No versions available|Could not find metadata/;

async function findJdk(): Promise<{ home: string; version: string }> {
  const { execa } = await import('execa');
  const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin/java') : 'java';
  const { stderr = '' } = await execa(java, ['-XshowSettings:properties', '-version'], {
    cwd: '/',
    reject: false,
    timeout: 60_000,
  });
  const [found = '', version = ''] = ['home', 'version'].map(
    (name) => new RegExp(` java\\.${name} = (.+)`).exec(stderr)?.[1],
  );
  const home = found.replace(/\/jre$/, '');
  if (found && existsSync(join(home, 'bin/javac'))) return { home, version };
  throw new SurefootError('setup', found ? `The Java in ${home} has no compiler.` : 'Java was not found on the PATH.', {
    hint: 'Install a JDK and Maven: "sudo apt install default-jdk maven" or "brew install openjdk maven".',
  });
}

/** Of Maven's installation, all but its settings, which may hold passwords. */
async function findMaven(): Promise<Tools | undefined> {
  const mvn = await which('mvn', { nothrow: true });
  if (!mvn) return undefined;
  const above = join(realpathSync(mvn), '../..');
  // Homebrew's is a script that starts the real one.
  const home = existsSync(join(above, 'libexec/bin/mvn')) ? join(above, 'libexec') : above;
  const parts = ['bin', 'bin/m2.conf', 'boot', 'lib', 'conf/logging'].map((part) => join(home, part));
  return { readable: parts.filter(existsSync).map((part) => realpathSync(part)), path: [join(home, 'bin')] };
}

/** Java keeps its own list of authorities, which must have the proxy's if that adds credentials. */
function maven(box: Box, words: string[], dir = '.'): ReturnType<typeof shell> {
  const script = `if [ -e ~/${proxyAuthority} ]; then
      [ -e ~/trust ] || { cat "$JAVA_HOME/lib/security/cacerts" > ~/trust; keytool -importcert -noprompt -keystore ~/trust -storepass changeit -file ~/${proxyAuthority}; }
      MAVEN_OPTS="$MAVEN_OPTS -Djavax.net.ssl.trustStore=$HOME/trust -Djavax.net.ssl.trustStorePassword=changeit"
    fi
    mvn -B -ntp "$@"`;
  return shell(box, script, words, dir);
}

/** Surefire fetches its runner for a framework only when it meets a test. */
const sampleTest = (pom: string): string =>
  `public class WarmTest { @${/jupiter|spring-boot/.test(pom) ? 'org.junit.jupiter.api' : /testng/.test(pom) ? 'org.testng.annotations' : 'org.junit'}.Test public void runs() {} }\n`;

export async function openToolchain(cacheDir: string): Promise<Toolchain> {
  const [{ home, version }, installed, settings] = await Promise.all([
    findJdk(),
    findMaven(),
    toolSettings(mavenRegistry),
  ]);
  const compiler = combined([
    {
      readable: [home],
      path: [join(home, 'bin')],
      // On macOS, Java takes the home folder from the system's list of users. Maven starts sooner with one compiler.
      env: {
        JAVA_HOME: home,
        MAVEN_OPTS: '-Duser.home=~/ -XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
        CLASSPATH: '.:target/classes',
      },
      limits: compilerLimits,
    },
    installed ?? {},
  ]);
  const online = async (): Promise<Tools> => combined([await registryAccess(mavenRegistry), compiler]);
  const downloads = join(homedir(), '.m2/repository');
  const release = version.replace(/^1\./, '').replace(/\D.*/, '');
  const warm = createWarmer(cacheDir);

  async function packagesFor(project: Project, site: Site): Promise<Tools> {
    const poms = pomsOf(project.files);
    if (!installed || poms.size === 0) return {};
    const fetched =
      mayFetch(project) &&
      (await warm(site, {
        ...{ name: 'java', inputs: [settings, jacoco], ats: [repository], tools: await online() },
        // The class that starts does not change what is fetched.
        files: new Map([...poms].map(([path, pom]) => [path, pom.replace(/(?<=<mainClass>)[^<]*/g, 'Main')])),
        async work(box) {
          const all = [...poms.values()].join('');
          for (const path of /junit|testng|starter-test/.test(all) ? poms.keys() : [])
            await box.write(posix.join(path, '../src/test/java/WarmTest.java'), sampleTest(all));
          // Without it, only the challenge is slower.
          await box.write('.surefoot-tools/.keep', '');
          await maven(box, [`${jacoco}:help`], '.surefoot-tools');
          let whole = true;
          for (const dir of outermost(project.files, 'pom.xml')) {
            let { output } = await maven(box, ['--fail-never', 'package'], dir);
            // The project's own plugins may stop the build for the lack of its files.
            if (output.includes('[ERROR]'))
              output += (await maven(box, ['--fail-never', 'dependency:go-offline'], dir)).output;
            whole &&= !/Could not (?:transfer|resolve)|could not be resolved/.test(output);
          }
          return whole;
        },
      }));
    if (fetched && fetched.length > 0) return { layers: fetched };
    if (site.sandbox.name === 'bubblewrap') return { layers: [{ from: downloads, at: repository }] };
    // It is too large to be copied.
    return {
      readable: [downloads],
      env: { MAVEN_OPTS: `${compiler.env?.MAVEN_OPTS} -Dmaven.repo.local=${downloads}` },
    };
  }

  /** The newest version that is no preview. */
  async function newest(box: Box, group: string, artifact: string): Promise<{ version?: string; output: string }> {
    const ask = `<project><modelVersion>4.0.0</modelVersion><parent><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>[0,99999999)</version></parent><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>`;
    await box.write('.surefoot-versions/pom.xml', ask);
    const { output } = await maven(box, ['validate'], '.surefoot-versions');
    const listed = await shell(box, `cat ${repository}/"$1"/maven-metadata-*.xml`, [
      `${group.replaceAll('.', '/')}/${artifact}`,
    ]);
    const versions = [...listed.output.matchAll(/<version>([\d.]+(?:[.-](?:Final|RELEASE|jre))?)</g)].map(
      ([, each = '']) => each,
    );
    // Some libraries once numbered their versions by date.
    const usual = versions.filter((each) => !/^\d{8}/.test(each));
    return {
      version: (usual.length > 0 ? usual : versions).sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1),
      output,
    };
  }

  return {
    ...idleToolchain('Java'),
    description: `Java ${version}${installed ? ' with Maven' : '; without Maven no test can run: "sudo apt install maven" or "brew install maven"'}`,
    async boxSetup(project, site) {
      return { ...combined([settings, compiler, await packagesFor(project, site)]), project: project.dir };
    },
    async scaffold({ entry }) {
      const pom = newPom(classOf(new Map(), entry), release, sourceRoot(entry));
      return { entry, files: new Map(Object.entries({ 'pom.xml': pom, '.gitignore': 'target/\n' })) };
    },
    lacking(names, _live, files) {
      const wanted = pomsOf(files).size > 0 ? [...declared(files), { name: compilerPlugin, version: '' }] : [];
      const absent = wanted.filter(({ name, version = '' }) => {
        const [group = '', artifact = ''] = name.split(':');
        return (
          !name.includes('$') &&
          !existsSync(join(downloads, ...group.split('.'), artifact, /^[\w.-]+$/.test(version) ? version : ''))
        );
      });
      return [...new Set([...names, ...absent.map(({ name }) => name)])];
    },
    async install(names, project, site) {
      const { files, entry } = project;
      if (!installed) {
        const detail = 'Maven is not installed: "sudo apt install maven" or "brew install maven".';
        return { packages: names.map((name) => ({ name, status: 'failed', detail })), files: new Map() };
      }
      const paths = [...pomsOf(files).keys()].sort((a, b) => b.length - a.length);
      const path =
        paths.find((each) => entry.startsWith(each.slice(0, -'pom.xml'.length))) ?? paths.at(-1) ?? 'pom.xml';
      const before = files.get(path) ?? newPom(classOf(files, entry), release, sourceRoot(entry));
      let pom = before;
      const results = new Map<string, PackageStatus>();
      const isKnown = (name: string): boolean =>
        name === compilerPlugin || declared(new Map([...files, [path, pom]])).some((each) => each.name === name);
      for (const name of names.filter((each) => !isKnown(each))) {
        const [group = '', artifact = '', given] = name.split(':');
        if (!coordinates.test(name))
          results.set(name, { name, status: 'unknown', detail: 'Write it as group:artifact.' });
        else if (!isKnown(`${group}:${artifact}`)) {
          const found = given
            ? { version: given, output: '' }
            : await inToolBox(site, '', await online(), (box) => newest(box, group, artifact));
          if (!found.version) results.set(name, refusal(name, found.output, /No versions matched/));
          else
            pom = withDependency(
              pom,
              [group, artifact, found.version],
              /junit|testng|mockito|assertj|hamcrest/.test(name),
            );
        }
      }
      const all = declared(new Map([...files, [path, pom]]));
      if (!project.live && all.some(({ forTests }) => !forTests) && !/shade|assembly|spring-boot/.test(pom)) {
        pom = pom.replace(/^ *<\/plugins>/m, (end) => shadePlugin + end);
      }
      const changed = new Map(pom === files.get(path) ? [] : [[path, pom]]);
      const agreed = {
        ...project,
        files: new Map([...files, ...changed]),
        packages: [{ name: '', status: 'installed' as const }],
      };
      const fetched = (await packagesFor(agreed, site)).layers?.some(({ from }) => from.startsWith(cacheDir));
      // The failed attempt is not kept, so Maven is asked once more for its reason.
      const { output = '' } = fetched
        ? {}
        : await inToolBox(site, project.dir, await online(), async (box) => {
            await box.write(path, pom);
            return maven(
              box,
              ['-q', 'resources:resources', 'compiler:testCompile', '-Dmaven.test.skip'],
              posix.dirname(path),
            );
          });
      const packages = names.map((name): PackageStatus => {
        const bare = name.split(':').slice(0, 2).join(':');
        if (fetched)
          return (
            results.get(name) ?? { name, status: 'installed', version: all.find((each) => each.name === bare)?.version }
          );
        const own = output
          .split('\n')
          .filter((line) => line.includes(`${bare}:`))
          .join('\n');
        return (
          results.get(name) ??
          refusal(name, own || (output.match(/^\[ERROR\].*/m)?.[0] ?? output), own ? absent : /(?!)/)
        );
      });
      return { packages, files: fetched ? changed : new Map() };
    },
    ready: readyBy(typed, ({ files, entry }, launchers) => {
      const [root, [how, jar = '']] = [plainRoot(files), javaArguments(files, entry)];
      const resources =
        named(files, /^src\/main\/resources\//).size > 0 ? ['cp -R src/main/resources/. target/classes'] : [];
      const pack = `jar cfe target/app.jar ${shellPath(classOf(files, entry))} -C target/classes .`;
      const jars = how === '-jar' ? launchers.flatMap((each) => /-jar (\S+)$/.exec(each)?.[1] ?? []) : [];
      const folders = launchers.flatMap((each) => / -(?:cp|classpath) ([\w-]+) /.exec(each)?.[1] ?? []);
      return [
        ...(root
          ? [javac(files, root, 'target/classes'), ...resources, pack]
          : ['mvn -B -q -Dmaven.test.skip package']),
        ...jars.map((path) => alsoAs(shellPath(jar), path)),
        ...folders.map((folder) => `{ test -e ${folder} || cp -R target/classes ./${folder}; }`),
      ];
    }),
    start: ({ files, entry }) =>
      isLibrary(files, entry)
        ? ['javap', '-cp', 'target/classes', classOf(files, entry)]
        : ['java', ...javaArguments(files, entry)],
    crash({ stderr }, { files }) {
      const [, thrown] = /^Exception in thread "[^"]*" (?:[\w$]+\.)*([\w$]+)/m.exec(stderr) ?? [];
      if (!thrown) return null;
      // The name that the checks know for an input that ended.
      const errorType =
        thrown === 'NoSuchElementException' && stderr.includes('java.util.Scanner') ? 'EOFError' : thrown;
      return { errorType, locations: framesIn(stderr, /^\s+at (?!java\.|jdk\.)\S+\((\w+\.java):(\d+)\)/gm, files) };
    },
  };
}
