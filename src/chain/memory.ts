import { renderFiles, renderInterfaces } from '../agent/code-view.js';
import { describeAttachments } from '../agent/context/attachments.js';
import { diffOf } from '../agent/context/diff.js';
import { mentionedFiles } from '../agent/context/frames.js';
import { unseenGuidance } from '../agent/context/guidance.js';
import { isGenerated, rankProject } from '../agent/context/rank.js';
import { narrowed, type Place, type View } from '../agent/context/view.js';
import type { Memory } from '../agent/dialogue.js';
import { clip, render, variablesOf } from '../agent/template.js';
import type { CheckResult } from '../core/evidence.js';
import { onlyJudges } from '../core/repository.js';
import type { Finding } from '../core/result.js';
import type { Files } from '../core/snapshot.js';
import { serviceRule } from '../sandbox/services.js';
import { renderCase } from '../spec/cases.js';
import { specPath } from '../spec/file.js';
import { holdsCases } from '../toolchains/cases.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import { isLockFile, testAdvice } from '../toolchains/units.js';
import type { Context } from './context.js';
import { disputedTests, faultsOf, placeholdersOf } from './faults.js';
import type { DialogueFields } from './fields.js';
import { beyondTheWords } from './spec.js';
import { mayEditTests, type State, specOf } from './state.js';
import { inputsOf } from './steps/inputs.js';

const kinds = ['command', 'interactive', 'window', 'server', 'page'] as const;

/** More failures than this seldom add a cause, and they bury the first. */
const mostFailures = 4;
const sampleLines = 30;

/** The names that every prompt may use, besides the chain's notes and those of the dialogue. */
export const memoryVariables = [
  // The request; what was said since, and in earlier turns; its numbered parts; the assumptions.
  ...['requirement', 'feedback', 'earlier', 'parts', 'spec'],
  // What was attached; AGENTS.md and CLAUDE.md.
  ...['attachments', 'guidance'],
  // The language, its fence tag, the entry file, and its rules for programs and for tests.
  ...['language', 'tag', 'entry', 'rules', 'testGuide'],
  // What a user would type; what starts the program in the sandbox, where its packages are at hand.
  ...['runCommand', 'testCommand', 'installCommand', 'startCommand'],
  // The code's signatures; the names of the files to write or review.
  ...['interfaces', 'files'],
  // Failed checks; placeholders; the Tester's failing tests; passed checks; those that were not run.
  ...['failures', 'placeholders', 'disputed', 'checks', 'unrun'],
  // The tests that the Tester withdrew, and what it could not test.
  'unshown',
  // What a `review` found; a `critique`; a `challenge`, as questions and as unconfirmed behaviours.
  ...['findings', 'suspicions', 'questions', 'gaps'],
  // Why the last change came to nothing; the Programmer's words; what was looked up; the captions of a review's pictures.
  ...['setback', 'account', 'references', 'screenshots'],
  // In existing code: the next likeliest files; the change; a stack trace's lines; the latest subjects; what `explore` brought.
  ...['map', 'diff', 'frames', 'commits', 'explored'],
  // The Tester's files; where a new one belongs; the start of an existing one.
  ...['tests', 'testFile', 'testSample'],
  // In a `spec` step: the text, the questions that it answers, the spec before it, and what may be chosen.
  ...['said', 'asked', 'standing', 'languages', 'chooseStack', 'existing'],
  // Parts of the system prompt.
  ...['subtask', 'constraints'],
  // Switches: a weak model; it may choose its files; the tests are unlocked; `explore` is about to end; the code is only judged.
  ...['weak', 'alternative', 'editTests', 'lastRound', 'written'],
  // Switches for the kind of program.
  ...kinds,
  // An opening brace that starts no tag.
  'brace',
];

/** What the state tells a dialogue. */
export async function recall(step: DialogueFields, state: State, context: Context): Promise<Memory> {
  const { task, effects, team } = context;
  const { entry, kind } = state.target;
  const language = languageFor(state.target.language);
  const { snapshot } = state.working;
  const [before, all] = [await effects.workspace.files({}), await effects.workspace.files(snapshot)];
  const own = await effects.workspace.read(snapshot);
  const commands = language.commands(own, entry, state.working.packages);
  const faults = faultsOf(state, task).slice(0, mostFailures);
  const findings = state.working.review?.stale === false ? state.working.review.findings : [];

  const hasTools = effects.profile(step.assistant).tools;
  const [failures, found] = [describe(faults), bullets(findings.map(describeFinding))];
  const blamed = [
    ...faults.flatMap((fault) => fault.locations ?? []),
    ...findings.flatMap(({ path, line }) => (path ? [{ path, line }] : [])),
  ];
  const { files, focus, map, edits, alternative } = task.repo
    ? viewOfProject(all, blamed, step, state, context)
    : viewOfOwnCode(new Map([...all].filter(([path]) => !isLockFile(path))), blamed, `${failures}\n${found}`, entry);
  const isSubject = ({ path }: Place): boolean => path !== specPath && !(hasTools && !languageOfPath(path));
  const advice = testAdvice(all, focus.find(isSubject)?.path ?? entry, task.requirement, hasTools);
  const spec = specOf(state, task);
  const ofProject = task.repo ? undefined : language.guide.ofProject?.(all, hasTools);
  const fixed = {
    requirement: task.requirement,
    language: language.title,
    tag: language.tag,
    entry,
    rules: [
      ...(ofProject?.rules ?? language.guide.rules(kind, inputsOf(task, state))),
      ...(state.target.services ?? []).map(serviceRule),
    ].join(' '),
    testGuide: task.repo ? advice.guide : (ofProject?.tests ?? language.guide.tests),
    testFile: advice.path,
    written: onlyJudges(task.repo),
    editTests: mayEditTests(state, task),
    edits,
    alternative,
    runCommand: commands.run ?? '',
    startCommand: language.commands(own, entry, []).run ?? '',
    testCommand: commands.test ?? '',
    installCommand: commands.install ?? '',
    subtask: step.subtask ?? step.name,
    weak: effects.profile(step.assistant).strength === 'weak',
    earlier: task.after?.said ?? '',
    setback: state.setback,
    gaps: state.gaps ?? '',
    brace: '{',
    feedback: state.feedback.join('\n\n'),
    parts: spec.parts
      .filter(({ earlier }) => !earlier)
      .map(
        ({ number, text, kind }) =>
          `${number}. ${text}${kind === 'judgement' ? ' (judged by reading, not by a test)' : ''}`,
      )
      .join('\n'),
    spec: beyondTheWords(spec),
    ...Object.fromEntries(kinds.map((name) => [name, name === kind])),
  };
  const used = variablesOf([step.prompt, ...Object.values(team.phrases)].join('\n'));
  const lines = (path: string): string[] => (all.get(path) ?? '').split('\n');
  const { window, images } = effects.profile(step.assistant);
  const guidance = unseenGuidance(before, [...files.keys()], new Set());
  // Where a whole project is judged, its diff would only repeat the files.
  const isWhole = task.repo?.deliver === 'tests' && before.size === 0;
  const isDiffed = (path: string): boolean => !isWhole || files.get(path) !== all.get(path);
  const reports = {
    guidance: guidance.text.trim(),
    attachments: await describeAttachments(task.attachments ?? [], effects.blobs, Math.min(window / 2, 60_000), images),
    account: state.working.summaries?.join('\n\n') ?? '',
    unrun: (state.working.evidence?.results ?? [])
      .flatMap(({ status, title, detail }) => (status === 'not-run' ? `${title}: ${clip(detail, 600)}` : []))
      .slice(0, mostFailures)
      .join('\n'),
    unshown: bullets([
      ...state.suite.withdrawn.map(({ title, reason }) => `${title} failed, and the Tester withdrew it: ${reason}`),
      ...(state.untested ?? []).map((text) => `The Tester could not test: ${text}`),
    ]),
    commits: bullets(task.repo?.subjects ?? []),
    failures,
    map,
    findings: found,
    placeholders: describe(placeholdersOf(state)),
    disputed: used.has('disputed') ? await describeDisputed(state, context, own) : '',
    references: context.references ?? '',
    checks: bullets(passedChecks(state)),
    interfaces: used.has('interfaces') ? await renderInterfaces(files) : '',
    diff: used.has('diff') ? diffOf(before, all, Object.keys(snapshot).filter(isDiffed)) : '',
    frames: mentionedFiles(task.requirement, all)
      .flatMap(({ path, line }) =>
        line ? `${path}:${line}: ${lines(path)[line - 1]?.trim().slice(0, 200) ?? ''}` : [],
      )
      .join('\n'),
    suspicions: (state.critique?.findings ?? [])
      .map(({ path, line, issue }, index) => `${index + 1}. ${path}:${line}: ${issue}`)
      .join('\n'),
    tests: renderFiles(await effects.workspace.read(state.suite.files)),
    testSample: advice.sample
      ? renderFiles(new Map([[advice.sample, lines(advice.sample).slice(0, sampleLines).join('\n').slice(0, 1500)]]))
      : '',
  };
  return {
    fixed: { ...fixed, constraints: render(team.constraints, fixed) },
    notes: state.notes,
    reports,
    files,
    focus,
    guides: guidance.paths,
  };
}

function viewOfProject(all: Files, blamed: Place[], step: DialogueFields, state: State, context: Context): View {
  const request = context.task.requirement;
  const ranked = state.focus ?? rankProject(all, request);
  const aimed = ranked.slice(0, 1).filter(({ tries }) => tries);
  const changed = Object.keys(state.working.snapshot).map((path) => ({
    path,
    line: ranked.find((one) => one.path === path)?.line,
  }));
  const records = changed.filter(({ path }) => holdsCases(path, all.get(path) ?? ''));
  const places = [...aimed, ...blamed, ...changed.filter((place) => !records.includes(place)), ...ranked];
  const profile = context.effects.profile(step.assistant);
  const tools = profile.tools && step.tools?.includes('read') === true;
  const interest = { tools, request, places, aimed: aimed.length > 0, editTests: mayEditTests(state, context.task) };
  return narrowed(all, interest, profile);
}

/** What the run wrote itself is all shown, and gives way to its interfaces only where the window demands it. */
function viewOfOwnCode(files: Files, blamed: Place[], report: string, entry: string): View {
  const related = rankProject(files, report).filter(({ score }) => score > 0);
  const focus = [...blamed, ...related.slice(0, 3).map(({ path }) => ({ path })), { path: entry }];
  const shown = new Map([...files].filter(([path]) => !isGenerated(path)));
  return { files: shown, focus, map: '', edits: false, alternative: '' };
}

function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}

function describe(results: CheckResult[]): string {
  return results.map(({ title, detail }) => `Failed check: ${title}\n${detail}`).join('\n\n');
}

function describeFinding({ path, line, text }: Finding): string {
  return path && !text.includes(path) ? `${path}${line ? `:${line}` : ''}: ${text}` : text;
}

function passedChecks({ working, suite }: State): string[] {
  const passed = working.evidence?.results.filter((result) => result.compares && result.status === 'pass') ?? [];
  return passed.map(({ id, title }) => {
    const commands = suite.cases.find((one) => one.id === id)?.steps.map((step) => step.command);
    return `${id.endsWith(title) ? id : `${id}: ${title}`}${commands && !title.includes(commands[0] ?? '') ? ` (${commands.join('; ')})` : ''}`;
  });
}

/** The tests and what came of them, but not the program: a Tester who reads the code starts to believe it. */
async function describeDisputed(state: State, context: Context, files: Files): Promise<string> {
  const disputed = disputedTests(state, context.task);
  const outcomes = disputed.map(({ id, detail }) => {
    const written = state.suite.cases.find((one) => one.id === id);
    return [`Test ${id}`, written ? renderCase(written) : '', detail].filter(Boolean).join('\n');
  });
  const testFiles = [...files, ...(await context.effects.workspace.read(state.suite.files))];
  const sources = testFiles.filter(([path]) => disputed.some(({ file }) => file === path));
  return [...outcomes, renderFiles(new Map(sources))].join('\n\n').trim();
}
