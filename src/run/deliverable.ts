import { quote } from 'shell-quote';
import { mentionedFiles } from '../agent/context/frames.js';
import { fenced } from '../agent/template.js';
import type { Context } from '../chain/context.js';
import type { State } from '../chain/state.js';
import type { Case, CheckResult, Suite } from '../core/evidence.js';
import type { Change, Repository } from '../core/repository.js';
import type { Report } from '../core/result.js';
import { type Files, type Revision, type Snapshot, sameFile } from '../core/snapshot.js';
import type { Target, Task } from '../core/task.js';
import { serviceSetting } from '../sandbox/services.js';
import { isSpecFile, specPath, writeSpecFile } from '../spec/file.js';
import { callsOf, programArguments } from '../spec/shell.js';
import { holdsCases, joinCases } from '../toolchains/cases.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import { borrowedFiles, isBorrowedTest } from '../toolchains/web/borrowed.js';
import { skipWithdrawn } from '../toolchains/withdrawn.js';

/** What a run hands over. A new project comes with its history. */
export interface Deliverable {
  report: Report;
  revisions?: Revision[];
}

const manualName = /^(readme|manual)\.md$/i;

/** A new project gets what makes it whole: its tests, its dependency file and a manual. */
export async function asProject(
  report: Report,
  history: Revision[],
  state: State,
  context: Context,
): Promise<Deliverable> {
  const { target, suite } = state;
  const { snapshot, packages } = report;
  const { task, effects } = context;
  const { workspace } = effects;
  const language = languageFor(target.language);
  const code = await workspace.read(snapshot);
  const withdrawn = new Set(suite.withdrawn.map(({ id }) => id));
  const cases = suite.cases.filter(({ id }) => !withdrawn.has(id));
  const setting = { requirement: task.requirement, kind: target.kind, files: code };
  const tests = new Map([
    ...(await workspace.read(suite.files)),
    ...(cases.length > 0 ? language.caseTests(cases, target.entry, setting) : []),
  ]);
  const all = new Map([...code, ...tests]);
  const settings = target.services?.map(serviceSetting).join('\n');
  const commands = { ...(settings && { settings }), ...language.commands(all, target.entry, packages) };
  const documents = await workspace.read(state.documents);
  const manualPath = [...code.keys()].find((path) => manualName.test(path)) ?? '';
  const isUsers = history.some(
    ({ author, snapshot: edited }, at) =>
      author === 'User' && !sameFile(history[at - 1]?.snapshot ?? {}, edited, manualPath),
  );

  const additions: [message: string, files: ReadonlyMap<string, string | Uint8Array>][] = [
    ['Add the tests', tests],
    ['Skip the withdrawn tests', await skipWithdrawn(all, suite.withdrawn)],
    ['Add the documents', documents],
    ['Add the spec', specFile(report, code.get(specPath) ?? documents.get(specPath))],
    ['Add the attached data that the program names', await neededAttachments(all, context)],
    ['List the dependencies that the code imports', await language.manifest(all, target.entry, packages)],
    [
      'Add a manual',
      isUsers ? new Map() : manual(new Map([...code, ...documents]), task.requirement, target, commands),
    ],
  ];
  const lock = async (content: Snapshot): Promise<Snapshot> => {
    const names = packages
      .filter(({ status, language }) => status === 'installed' && !language)
      .map(({ name }) => name);
    const isUnlocked = names.length > 0 && language.lockFile !== undefined && !code.has(language.lockFile);
    const request = { target, language: language.name, names, snapshot: content };
    return isUnlocked ? (await effects.install(`${context.key}/lock`, request, context.signal)).files : {};
  };
  const revisions = [...history];
  let delivered = snapshot;
  for (const [message, files] of additions) {
    delivered = await workspace.write(delivered, files);
    revisions.push({ snapshot: delivered, message, author: 'Surefoot' });
  }

  delivered = { ...delivered, ...(await lock(delivered)) };
  revisions.push({ snapshot: delivered, message: 'Lock the versions', author: 'Surefoot' });

  const shown = { ...commands, ...(commands.run && { run: withArguments(commands.run, cases, target) }) };
  return { report: { ...report, snapshot: delivered, commands: shown }, revisions };
}

/** A command that is started bare may only print its usage, so it gets what an example gives it. */
function withArguments(run: string, cases: Case[], target: Target): string {
  const steps = cases.flatMap(({ source, steps: own }) => (source === 'example' ? own : []));
  const call = steps.flatMap(({ command }) => callsOf(command)).find((one) => programArguments(one, target));
  if (!call || (target.kind !== 'command' && target.kind !== 'interactive')) return run;
  const feeder = call.from && !call.from.from && target.kind === 'command' ? `${quote(call.from.words)} | ` : '';
  return `${feeder}${run} ${quote(programArguments(call, target) ?? [])}`.trimEnd();
}

/** The spec with the passing tests of each part, unless its place is taken by a file of somebody else's. */
function specFile({ spec, parts, checks }: Report, old: string | undefined): Files {
  if (!spec || (old !== undefined && !isSpecFile(old))) return new Map();
  const tested = spec.parts.map((part) => {
    const { checks: confirming = [], unconfirming = [] } = parts.find(({ text }) => text === part.text) ?? {};
    const titles = checks
      .filter(({ id, status }) => status === 'pass' && [...confirming, ...unconfirming].includes(id))
      .map(({ title }) => title.replaceAll('\n', ' '));
    return { ...part, tests: [...new Set([...part.tests, ...titles])] };
  });
  return new Map([[specPath, writeSpecFile({ ...spec, parts: tested }, old)]]);
}

/**
 * A project without a manual gets what was asked for, and the commands that are known to apply. A model's manual is
 * older than the tests, so it gets what it lacks to run them.
 */
function manual(files: Files, requirement: string, { entry }: Target, commands: Report['commands']): Files {
  const { settings, install, run, test } = commands;
  const [path = 'README.md', own] = [...files].find(([each]) => manualName.test(each)) ?? [];
  const sections = Object.entries({ Settings: settings, ...(!own && { Install: install, Run: run }), Test: test })
    .filter(([, command]) => command && !own?.includes(command.replace(/(?<==).*$/, '')))
    .flatMap(([title, command = '']) => [`## ${title}`, fenced(command, 'sh')]);
  const head = own ? [own.trimEnd()] : [`# ${entry}`, '## Requirement', fenced(requirement.trim(), 'text')];
  // The published chains' manual.md stays as the model wrote it.
  const stays = own && (sections.length === 0 || !/^readme/i.test(path));
  return new Map(stays ? [] : [[path, `${[...head, ...sections].join('\n\n')}\n`]]);
}

/** An existing project gets the change, and the Tester's files that pass. */
export async function asChange(
  report: Report,
  repo: Repository,
  subject: string | undefined,
  state: State,
  context: Context,
): Promise<Report> {
  const { workspace } = context.effects;
  const data = await neededAttachments(await workspace.read({ ...report.snapshot, ...state.suite.files }), context);
  const snapshot = await workspace.write({ ...report.snapshot, ...state.documents }, data);
  const changed = Object.keys(snapshot).length > 0;
  const sound = soundTests(state.suite, report.checks);
  const tests = await workspace.write(sound, borrowedFor(sound, await workspace.files(snapshot)));
  const delivered = { ...report, snapshot: changed ? { ...snapshot, ...tests } : {} };
  if ((changed || repo.confirms) && repo.examples)
    delivered.snapshot = await withSpecAndCases(delivered, state, context);
  if (repo.confirms && report.checks.some(({ source, status }) => source === 'example' && status === 'pass')) {
    const kept = Object.keys(delivered.snapshot).some((path) => path !== specPath);
    const fate = kept ? 'The example is kept as a test' : 'The project has no spec to keep the example in';
    if (report.verdict !== 'failed')
      delivered.reason = `The program does this already. ${fate}, and no code was changed.`;
  }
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
    .map((path) => `The model-written ${path} is left out, since not all of it was seen to pass.`);
  return {
    ...delivered,
    change: { repo: repo.dir, subject, files, patch: null, branch: null, applied: false, notes, remarks },
  };
}

/** A question changes nothing, so there is nothing to check. */
export function asAnswer({ target, notes }: State): Report {
  const { answer = 'The model gave no answer.' } = notes;
  const asksForChange = /^\W*CHANGE\W*$/.test(answer);
  return {
    ...{
      verdict: 'unproven',
      target,
      checks: [],
      withdrawn: [],
      parts: [],
      findings: [],
      packages: [],
      snapshot: {},
      commands: {},
    },
    reason: asksForChange
      ? 'This asks for a change, and is no question.'
      : "An answer is the model's account. Nothing was run.",
    ...(!asksForChange && { answer }),
  };
}

/** A project that has a spec gets it extended, and the passing cases as tests. Any other project is given neither. */
async function withSpecAndCases(
  report: Report,
  { suite, target }: State,
  { task, effects }: Context,
): Promise<Snapshot> {
  const files = await effects.workspace.files(report.snapshot);
  const old = files.get(specPath);
  if (!isSpecFile(old)) return report.snapshot;
  const cases = suite.cases.filter(({ id }) => report.checks.some((one) => one.id === id && one.status === 'pass'));
  const setting = { requirement: `${old}\n${task.requirement}`, kind: target.kind, files };
  const tests = [...(cases.length > 0 ? languageFor(target.language).caseTests(cases, target.entry, setting) : [])];
  const added = tests.flatMap(([path, text]): [string, string][] => {
    const there = files.get(path);
    if (there === undefined) return [[path, text]];
    return holdsCases(path, there) ? [[path, joinCases(there, text)]] : [];
  });
  const before = await effects.workspace.files({});
  const after = new Map([...files, ...added]);
  const enrolled = languageFor(target.language).withTests?.(
    after,
    [...after.keys()].filter((path) => !before.has(path)),
  );
  return effects.workspace.write(report.snapshot, [...added, ...(enrolled ?? []), ...specFile(report, old)]);
}

/** Code that was only judged stays as it is. Its author gets the Tester's files, with the tests that it fails. */
export async function asTests(
  report: Report,
  repo: Repository,
  { suite }: State,
  { effects }: Context,
): Promise<Report> {
  const { workspace } = effects;
  const snapshot = await workspace.write(suite.files, [
    ...(await skipWithdrawn(await workspace.read(suite.files), suite.withdrawn)),
    ...borrowedFor(suite.files, await workspace.files(report.snapshot)),
  ]);
  const files = Object.keys(snapshot).map((path) => ({ path, status: 'added' as const }));
  const change = { repo: repo.dir, files, patch: null, branch: null, applied: false, notes: [], remarks: [] };
  return { ...report, snapshot, ...(files.length > 0 && { change }), judged: Object.keys(report.snapshot) };
}

/** Browser tests that ran on a borrowed Playwright come with what it takes to run them. */
function borrowedFor(tests: Snapshot, project: Files): Files {
  return Object.keys(tests).some((path) => isBorrowedTest(path, project)) ? borrowedFiles(project) : new Map();
}

/** A test file of the Tester's joins the project only if all of it passes. */
function soundTests({ files, withdrawn }: Suite, results: CheckResult[]): Snapshot {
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

/** An attachment is delivered only if code names it, since the program or its tests would not run without it. */
async function neededAttachments(written: Files, { task, effects }: Context): Promise<Map<string, Uint8Array>> {
  const code = [...written].flatMap(([path, text]) => (languageOfPath(path) || holdsCases(path, text) ? text : []));
  const needed = new Map<string, Uint8Array>();
  for (const { name, hash } of task.attachments ?? []) {
    const taken =
      written.has(name) || (await effects.workspace.bytes({}, name)) || (await effects.workspace.refusal(name));
    if (!taken && code.some((text) => text.includes(name))) needed.set(name, await effects.blobs.get(hash));
  }
  return needed;
}
