import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Files } from '../../core/snapshot.js';
import type { Box } from '../../sandbox/sandbox.js';
import { allBut, tracedBy, untraced } from '../compiled/coverage.js';
import { named, outermost } from '../compiled/tools.js';
import type { Coverage, Project, Trace } from '../language.js';
import { shell } from '../tool-box.js';
import { classOf, isTest, pomsOf } from './project.js';

const version = '0.8.16';
/** Called by its full name, so that no POM has to list it. Its agent is fetched with it. */
export const jacoco = `org.jacoco:jacoco-maven-plugin:${version}`;

export const traced = (line: string): string => tracedBy('SUREFOOT_JAVA_COVER', line);

/** Unlike Surefire's `argLine`, this variable replaces no setting of the project's. Its own JaCoCo would clash. */
function start(folder: string, classes: string[]): string {
  const agent = `org/jacoco/org.jacoco.agent/${version}/org.jacoco.agent-${version}-runtime.jar`;
  const options = quote([`=destfile=${folder}/jacoco.exec,includes=${classes.join(':')}" -Djacoco.skip=true`]);
  return `[[ $MAVEN_OPTS =~ -Dmaven.repo.local=(.*) ]]; agent=\${BASH_REMATCH[1]:-$HOME/.m2/repository}/${agent}
[ ! -f "$agent" ] || export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS \\"-javaagent:$agent"${options}
`;
}

const report = `for dir in "\${@:2}"; do mvn -B -q -f "$dir" ${jacoco}:report -Djacoco.formats=XML -Djacoco.dataFile="$1/jacoco.exec" || exit; done
find . -path '*/target/site/jacoco/jacoco.xml' -exec cat {} + > "$1/jacoco.xml"`;

function readReport(xml: string, sources: Files): Coverage {
  // Two modules may each have a class of one name, which then stays unknown.
  const paths = new Map<string, string | null>();
  for (const path of sources.keys()) paths.set(classOf(sources, path), paths.has(classOf(sources, path)) ? null : path);
  const missed = new Map<string, Set<number>>();
  for (const [, folder = '', body = ''] of xml.matchAll(/<package name="([^"]*)">(.*?)<\/package>/gs)) {
    for (const [, name = '', lines = ''] of body.matchAll(/<sourcefile name="([^"]*)\.java">(.*?)<\/sourcefile>/gs)) {
      const path = paths.get(posix.join(folder, name).replaceAll('/', '.'));
      const own = [...lines.matchAll(/<line nr="(\d+)" mi="\d+" ci="0"/g)].map(([, line]) => Number(line));
      if (path) missed.set(path, new Set(own));
    }
  }
  const ran = xml.matchAll(/<method name="(\w+)"[^>]*><counter type="INSTRUCTION" missed="\d+" covered="[1-9]/g);
  return allBut(missed, sources, new Set([...ran].map(([, name = '']) => name)));
}

export async function trace(box: Box, { files }: Project, folder: string): Promise<Trace> {
  const all = named(files, /\.java$/);
  // A program that a test starts would greet with the agent's options, and counts nothing if it is killed.
  const startsPrograms = [...all.values()].some((text) => /\bProcessBuilder\b|getRuntime\(\)\s*\.exec\b/.test(text));
  if (startsPrograms || pomsOf(files).size === 0) return untraced;
  const sources = new Map([...all].filter(([path]) => !isTest(path)));
  const classes = new Set([...sources.keys()].map((path) => `${classOf(files, path).replace(/(?<=\.)[^.]+$/, '')}*`));
  const [own, full] = [`${folder}/java`, posix.join(box.workDir, folder, 'java')];
  await box.write(`${own}/start`, start(full, [...classes]));
  return {
    env: { SUREFOOT_JAVA_COVER: `${full}/start` },
    async read() {
      const words = [full, ...outermost(files, 'pom.xml')];
      const isMade = (await box.read(`${own}/jacoco.exec`)) && (await shell(box, report, words)).ok;
      const xml = isMade ? await box.read(`${own}/jacoco.xml`) : null;
      return readReport(Buffer.from(xml ?? []).toString(), sources);
    },
  };
}
