import { mentionedFiles } from '../agent/context/frames.js';
import { fenced } from '../agent/template.js';
import type { Context } from '../chain/context.js';
import { initialState, type State } from '../chain/state.js';
import type { Evidence, Suite } from '../core/evidence.js';
import type { Change, Repository } from '../core/repository.js';
import type { Report } from '../core/result.js';
import type { Snapshot } from '../core/snapshot.js';
import type { Task } from '../core/task.js';
import { judge } from '../proof/verdict.js';
import { findExamples } from '../spec/examples.js';
import { choose } from './conclude.js';
import { reviewFindings } from './review-report.js';

/** A transcript in a report may show the crash itself, which is no example to live up to. */
const crash = /^Traceback |^\s+at .*:\d+|^\w*(?:Error|Exception)\b/m;

export async function projectState(context: Context, repo: Repository): Promise<State> {
  const { task } = context;
  const files = await context.effects.workspace.files({});
  const found = repo.examples && files.has(task.target.entry) ? findExamples(task.requirement, task.target) : [];
  const examples = found.filter(({ steps }) => !steps.some(({ stdout = '' }) => crash.test(stdout)));
  const state = initialState(task.target, examples);
  return { ...state, working: { ...state.working, snapshot: repo.start } };
}

/** How a run on an existing project ends: the same model-free checks give the verdict. Nothing is published yet. */
export async function concludeProject(
  state: State,
  choice: 'best' | 'latest',
  repo: Repository,
  context: Context,
): Promise<Report> {
  const { snapshot, evidence, review } = await choose(state, choice, context);
  const report: Report = {
    ...judge(evidence),
    target: state.target,
    checks: evidence.results,
    withdrawn: state.suite.withdrawn,
    parts: [],
    findings: review?.stale === false ? review.findings : [],
    packages: [],
    snapshot,
    commands: {},
  };
  if (repo.deliver === 'findings') return { ...report, review: await reviewFindings(state, evidence, context) };

  const changed = Object.keys(snapshot).length > 0;
  const delivered = { ...report, snapshot: changed ? { ...snapshot, ...soundTests(state.suite, evidence) } : {} };
  const shown = await whatWasShown(context.task, delivered, context);
  const notes = Object.entries(state.notes).map(([name, text]) => ({
    name,
    text: `# ${name}\n\n${text}\n\n${shown}\n`,
    path: '',
  }));
  const before = await context.effects.workspace.files({});
  const files = Object.entries(delivered.snapshot).map(([path, file]): Change['files'][number] => ({
    path,
    status: !before.has(path) ? 'added' : file ? 'modified' : 'deleted',
  }));
  const remarks = Object.keys(changed ? state.suite.files : {})
    .filter((path) => !Object.hasOwn(delivered.snapshot, path))
    .map((path) => `The model-written ${path} is left out, since not all of it passes.`);
  return { ...delivered, change: { repo: repo.dir, files, patch: null, branch: null, applied: false, notes, remarks } };
}

/** A test file of the Tester's joins the project only if all of it passes. */
function soundTests({ files, withdrawn }: Suite, { results }: Evidence): Snapshot {
  const passes = (path: string): boolean => {
    const inFile = ({ file }: { file?: string }): boolean => file === path;
    const own = results.filter(inFile);
    return own.length > 0 && own.every(({ status }) => status === 'pass') && !withdrawn.some(inFile);
  };
  return Object.fromEntries(Object.entries(files).filter(([path]) => passes(path)));
}

/** A note is a model's account, so it is followed by what the run itself can vouch for. */
async function whatWasShown({ requirement }: Task, report: Report, context: Context): Promise<string> {
  const frames = mentionedFiles(requirement, await context.effects.workspace.files({})).filter(({ line }) => line);
  const mended = report.checks.filter(
    ({ status, compares, source }) => status === 'pass' && compares && source !== 'user',
  );
  return [
    '## What was shown',
    `The text above is a model's account. The verdict on the change is ${report.verdict}. ${report.reason}`,
    mended.length > 0
      ? `Reproduced: these fail without the change and pass with it.\n${fenced(mended.map(({ title }) => title).join('\n'))}`
      : 'No test was written that fails without the change and passes with it.',
    ...(frames.length > 0
      ? [`The trace, innermost first:\n${fenced(frames.map(({ path, line }) => `${path}:${line}`).join('\n'))}`]
      : []),
    `Changed: ${Object.keys(report.snapshot).join(', ') || 'nothing'}`,
  ].join('\n\n');
}
