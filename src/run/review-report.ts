import { mentionedFiles } from '../agent/context/frames.js';
import { isTestPath } from '../agent/context/map.js';
import type { Context } from '../chain/context.js';
import type { State } from '../chain/state.js';
import { placed, reviewable } from '../chain/steps/critique.js';
import type { CheckResult, Evidence } from '../core/evidence.js';
import type { Report, ReviewFinding } from '../core/result.js';
import { isSecretFile } from '../project/secret-files.js';

const levels = ['high', 'medium', 'low'];
/** A test that fails in one of these ways shows only that it was written badly. */
const brokenTest =
  /could not be loaded|failed to run|\b(?:Import|ModuleNotFound|Syntax)Error\b|Cannot find (?:module|package)/;
const undefinedName = /\b(?:Name|Reference)Error\b/;

/** The reviewers' findings with what confirms them, and a finding for each failing check that confirms none. */
export async function reviewFindings(state: State, { results }: Evidence, context: Context): Promise<Report['review']> {
  const { workspace } = context.effects;
  const [before, after] = [await workspace.files({}), await workspace.files(state.working.snapshot)];
  const changed = Object.keys(state.working.snapshot);
  const failed = results.filter(({ status }) => status === 'fail');
  const placesOf = (check: CheckResult): { path: string; line?: number }[] =>
    [...(check.locations ?? []), ...mentionedFiles(check.detail, after)].filter(({ path }) => changed.includes(path));

  const confirms = (check: CheckResult, { path, line }: ReviewFinding, number: number): boolean => {
    if (check.source !== 'tester') return placesOf(check).some((place) => place.path === path && place.line === line);
    if (brokenTest.test(check.detail) || (undefinedName.test(check.detail) && placesOf(check).length === 0))
      return false;
    // A runner that gives one result for the file names its failing tests in the detail, each at the start of a paragraph.
    const headings = check.detail.split('\n\n').map((paragraph) => paragraph.split('\n')[0]);
    const names = check.test ? [check.test] : headings;
    return new RegExp(`finding[ _-]?${number}(?!\\d)`, 'i').test(names.join('\n'));
  };
  const findings = (state.critique?.findings ?? []).map((finding, index): ReviewFinding => {
    const check = failed.find((each) => confirms(each, finding, index + 1));
    return check ? { ...finding, confirmedBy: cited(check) } : finding;
  });

  const likeliest = changed.find((path) => after.has(path) && !isTestPath(path)) ?? changed[0] ?? '';
  for (const check of failed) {
    const { id, title, detail, source } = check;
    if (source === 'tester' || findings.some(({ confirmedBy }) => confirmedBy?.id === id)) continue;
    const [place = { path: likeliest }] = placesOf(check);
    findings.push({
      ...{ path: place.path, ...placed(place, before, after), stage: 'check', severity: 'high' },
      thought: 'The same check was run without the change, and did not report this.',
      issue:
        source === 'static'
          ? (detail.split('\n').find((line) => !line.startsWith('$')) ?? title)
          : `The change fails a check: ${title}.`,
      suggestion:
        source === 'user'
          ? 'Mend the code, or update the test if the new behaviour is meant.'
          : 'Mend what the check reports.',
      ...{ confidence: 'high', probability: null, confirmedBy: cited(check) },
    });
  }
  findings.push(...changed.filter(isSecretFile).map(committedSecret));
  const weight = ({ confirmedBy, severity }: ReviewFinding): number => (confirmedBy ? 0 : 3) + levels.indexOf(severity);
  return {
    findings: findings.sort((a, b) => weight(a) - weight(b)),
    unread: reviewable(changed, before, after).filter((path) => !state.critique?.read.includes(path)),
    failOn: context.task.repo?.failOn,
  };
}

function cited({ id, kind, title, detail }: CheckResult): ReviewFinding['confirmedBy'] {
  return { id, kind, title, detail };
}

function committedSecret(path: string): ReviewFinding {
  return {
    ...{ path, line: 1, inDiff: false, stage: 'check', severity: 'medium' },
    thought: 'Files with this name usually hold credentials. Its content was not read.',
    issue: 'A file for secrets is part of the change.',
    suggestion: 'If it holds any, take it out of git, ignore it, and replace the credentials.',
    ...{ confidence: 'medium', probability: null, confirmedBy: null },
  };
}
