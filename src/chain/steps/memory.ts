import { renderFiles, renderInterfaces } from '../../agent/code-view.js';
import { rankFiles } from '../../agent/context/focus.js';
import { recallProject, repoVariables } from '../../agent/context/memory.js';
import type { Memory } from '../../agent/dialogue.js';
import { render, variablesOf } from '../../agent/template.js';
import type { CheckResult } from '../../core/evidence.js';
import type { Finding } from '../../core/result.js';
import type { Files } from '../../core/snapshot.js';
import { renderCase } from '../../spec/cases.js';
import { splitParts } from '../../spec/parts.js';
import { languageFor } from '../../toolchains/index.js';
import type { Context } from '../context.js';
import { disputedTests, faultsOf, placeholdersOf } from '../faults.js';
import type { DialogueFields } from '../fields.js';
import type { State } from '../state.js';
import { inputsOf } from './inputs.js';

const kinds = ['command', 'interactive', 'window', 'server', 'page'] as const;

/** More failures than this seldom add a cause, and they bury the first. */
const mostFailures = 4;

/** The names that every prompt may use, besides the chain's notes and those of the dialogue. */
export const memoryVariables = [
  ...['requirement', 'language', 'tag', 'entry', 'rules', 'testGuide', 'runCommand', 'testCommand', 'installCommand'],
  ...['subtask', 'constraints', 'weak', 'files', 'setback', 'brace', 'feedback', 'parts', ...kinds],
  ...['failures', 'placeholders', 'disputed', 'findings', 'checks', 'interfaces', 'references'],
  ...repoVariables,
];

/** What the state tells a dialogue. */
export async function recall(step: DialogueFields, state: State, context: Context): Promise<Memory> {
  const { task, effects, team } = context;
  const { entry, kind } = state.target;
  const language = languageFor(state.target.language);
  const files = await effects.workspace.read(state.working.snapshot);
  const commands = language.commands(files, entry, state.working.packages);
  const faults = faultsOf(state, task).slice(0, mostFailures);
  const findings = state.working.review?.stale === false ? state.working.review.findings : [];

  const fixed = {
    requirement: task.requirement,
    language: language.title,
    tag: language.tag,
    entry,
    rules: language.guide.rules(kind, inputsOf(task, state)).join(' '),
    testGuide: language.guide.tests,
    runCommand: commands.run ?? '',
    testCommand: commands.test ?? '',
    installCommand: commands.install ?? '',
    subtask: step.subtask ?? step.name,
    weak: effects.profile(step.assistant).strength === 'weak',
    setback: state.setback,
    brace: '{',
    feedback: state.feedback.join('\n\n'),
    parts: splitParts(task.requirement)
      .map((part, index) => `${index + 1}. ${part}`)
      .join('\n'),
    ...Object.fromEntries(kinds.map((name) => [name, name === kind])),
  };
  const used = variablesOf(step.prompt);
  const reports = {
    failures: describe(faults),
    placeholders: describe(placeholdersOf(state)),
    disputed: used.has('disputed') ? await describeDisputed(state, context, files) : '',
    references: context.references ?? '',
    findings: bullets(findings.map(describeFinding)),
    checks: bullets(passedChecks(state)),
    interfaces: used.has('interfaces') ? await renderInterfaces(files) : '',
  };
  const places = [
    ...faults.flatMap((fault) => fault.locations ?? []),
    ...findings.flatMap(({ path, line }) => (path ? [{ path, line }] : [])),
  ];
  const memory = {
    fixed: { ...fixed, constraints: render(team.constraints, fixed) },
    notes: state.notes,
    reports,
    files,
    focus: [...places, ...rankFiles(files, `${reports.failures}\n${reports.findings}`, entry)],
  };
  return task.repo ? recallProject(memory, step, state, context) : memory;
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
    return `${id}: ${title}${commands && !title.includes(commands[0] ?? '') ? ` (${commands.join('; ')})` : ''}`;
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
