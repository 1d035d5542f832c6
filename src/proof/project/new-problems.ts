import type { CheckKind, CheckResult } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { isJson } from '../../core/text.js';
import { added } from '../../toolchains/failures.js';
import { languageOfPath } from '../../toolchains/index.js';
import type { Language, Problem, Toolchain } from '../../toolchains/language.js';
import type { Bench } from '../bench.js';
import { isSyntax, problemOutcome } from '../static-checks.js';

/** Up to this many files a project is analysed whole, so that a change is also judged by the files that import it. */
const smallProject = 60;

export const isSmall = (files: Files): boolean => files.size <= smallProject;

/** What static analysis finds after the change and did not find before it. Files in other languages are left to the tests. */
export async function newProblems(
  before: Files,
  { project }: Pick<Bench, 'project'>,
  changed: string[],
  toolchainFor: (name: string) => Promise<Toolchain>,
): Promise<CheckResult[]> {
  const after = project.files;
  const errors: Problem[] = [];
  const placeholders: Problem[] = [];
  let analysed = false;
  for (const language of new Set(changed.flatMap((path) => analysedAs(path) ?? []))) {
    const whole = isSmall(after) && [...after.keys()].every((path) => !path.endsWith('/package.json'));
    const touched = (files: Files): Files => new Map([...files].filter(([path]) => changed.includes(path)));
    const toolchain = await toolchainFor(language.name);
    const find = async (files: Files, all: boolean): Promise<Problem[]> => {
      const found = (await toolchain.staticErrors({ ...project, files: all ? files : touched(files) })) ?? [];
      return found.filter(({ errorType }) => all || errorType !== 'ModuleNotFoundError');
    };
    const now = await find(after, whole);
    const earlier = now.length > 0 ? await find(before, whole) : [];
    // One file that does not parse hides every other error.
    if (whole && earlier.some(isSyntax)) errors.push(...fresh(await find(before, false), await find(after, false)));
    else errors.push(...fresh(earlier, now));
    placeholders.push(
      ...fresh(await language.placeholders(touched(before)), await language.placeholders(touched(after))),
    );
    analysed = true;
  }
  for (const path of changed.filter((each) => each.endsWith('.json'))) {
    if (isJson(before.get(path) ?? '') && !isJson(after.get(path) ?? '{}'))
      errors.push({ path, line: 0, message: 'it is no longer valid JSON', errorType: 'SyntaxError' });
  }
  if (!analysed && errors.length === 0) return [];
  const result = (kind: CheckKind, title: string, problems: Problem[]): CheckResult => ({
    ...{ id: `static:${kind}`, kind, source: 'static', title, compares: false },
    ...problemOutcome(problems, after, project.dir),
  });
  const distinct = [...new Map(errors.map((each) => [JSON.stringify(each), each])).values()];
  const syntax = result('syntax', 'The changed code parses', distinct.filter(isSyntax));
  if (syntax.status === 'fail') return [syntax];
  return [
    syntax,
    result('errors', 'No new definite errors', distinct),
    result('placeholders', 'No new placeholders', placeholders),
  ];
}

function analysedAs(path: string): Language | null {
  const language = languageOfPath(path);
  return language && ['python', 'javascript', 'typescript'].includes(language.name) ? language : null;
}

function fresh(before: Problem[], after: Problem[]): Problem[] {
  const named = (problems: Problem[]): { name: string; problem: Problem }[] =>
    problems.map((problem) => ({ name: `${problem.path} ${problem.message.replace(/\d+/g, '')}`, problem }));
  return added(named(before), named(after)).map(({ problem }) => problem);
}
