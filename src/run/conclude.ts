import { fenced } from '../agent/template.js';
import { type Context, within } from '../chain/context.js';
import { weigh } from '../chain/selection.js';
import { type Candidate, type State, sameCode } from '../chain/state.js';
import { examine } from '../chain/steps/check.js';
import { mergeClaims } from '../chain/steps/review.js';
import type { Report } from '../core/result.js';
import type { Files, Revision } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import { judge } from '../proof/verdict.js';
import { assessParts } from '../spec/parts.js';
import { languageFor } from '../toolchains/index.js';
import { skipWithdrawn } from '../toolchains/withdrawn.js';

/** Every chain ends here: the same model-free checks give the verdict, and the project is put together. */
export async function conclude(
  state: State,
  choice: 'best' | 'latest',
  context: Context,
): Promise<{ report: Report; revisions: Revision[] }> {
  const { target, suite } = state;
  const { task, effects } = context;
  const { workspace } = effects;
  const language = languageFor(target.language);
  const { snapshot, history, evidence, packages, review } = await choose(state, choice, context);
  const code = await workspace.read(snapshot);
  const withdrawn = new Set(suite.withdrawn.map(({ id }) => id));
  const cases = suite.cases.filter(({ id }) => !withdrawn.has(id));
  const setting = { requirement: task.requirement, kind: target.kind, files: code };
  const tests = new Map([
    ...(await workspace.read(suite.files)),
    ...(cases.length > 0 ? language.caseTests(cases, target.entry, setting) : []),
  ]);
  const all = new Map([...code, ...tests]);
  const commands = language.commands(all, target.entry, packages);
  const documents = await workspace.read(state.documents);
  const hasManual = [...code.keys(), ...documents.keys()].some((path) => /^(readme|manual)\.md$/i.test(path));

  const additions: [message: string, files: Files][] = [
    ['Add the tests', tests],
    ['Skip the withdrawn tests', await skipWithdrawn(all, suite.withdrawn)],
    ['Add the documents', documents],
    ['List the dependencies that the code imports', await language.manifest(all, target.entry, packages)],
    ['Add a manual', hasManual ? new Map() : new Map([['README.md', plainManual(task.requirement, target, commands)]])],
  ];
  const revisions = [...history];
  let delivered = snapshot;
  for (const [message, files] of additions) {
    delivered = await workspace.write(delivered, files);
    revisions.push({ snapshot: delivered, message, author: 'Surefoot' });
  }

  // What an earlier version lacked may since have been added.
  const reviewed = review?.claims.filter((claim) => claim.present || !review.stale) ?? [];
  const passing = cases.filter(({ id }) =>
    evidence.results.some((check) => check.id === id && check.status === 'pass'),
  );
  const tested = passing
    .flatMap(({ id, parts = [] }) => parts.map((part) => ({ part, present: true, checks: [id] })))
    // The Tester named the parts before there was code, so a review that found one missing knows better.
    .filter(({ part }) => !reviewed.some((claim) => claim.part === part && !claim.present));
  const claims = mergeClaims([...reviewed, ...tested]);
  const report: Report = {
    ...judge(evidence),
    target,
    checks: evidence.results,
    withdrawn: suite.withdrawn,
    parts: assessParts({ requirement: task.requirement, files: code, cases, evidence, claims }),
    findings: review?.stale === false ? review.findings : [],
    packages,
    snapshot: delivered,
    commands,
  };
  return { report, revisions };
}

export async function choose(state: State, choice: 'best' | 'latest', context: Context): ReturnType<typeof examine> {
  const checked = (candidate: Candidate, where: Context): ReturnType<typeof examine> =>
    examine(candidate, state.target, state.suite, where);
  const latest = await checked(state.working, context);
  if (choice === 'latest' || !state.best || sameCode(latest, state.best)) return latest;
  const best = await checked(state.best, within(context, 'best'));
  return (await weigh(latest, best, context)).kept ? latest : best;
}

/** The manual of a project whose chain wrote none: what was asked for, and the commands that are known to apply. */
export function plainManual(
  requirement: string,
  { entry }: Target,
  { install, run, test }: Report['commands'],
): string {
  const commands = [
    ['Install', install],
    ['Run', run],
    ['Test', test],
  ].flatMap(([title, command]) => (command ? [`## ${title}`, fenced(command, 'sh')] : []));
  return `${[`# ${entry}`, '## Requirement', fenced(requirement.trim(), 'text'), ...commands].join('\n\n')}\n`;
}
