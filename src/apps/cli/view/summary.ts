import { type CheckResult, type CheckSource, type Part, type Verdict, wasCutShort } from '../../../core/evidence.js';
import type { Report, RunResult, RunSummary } from '../../../core/result.js';
import { isQualified } from '../../../proof/commands.js';
import { describeWeakening } from '../../../proof/verdict.js';
import type { Cli } from '../command.js';
import { changeLines, reviewHeading, reviewLines } from './change.js';
import { cost, duration, fit, indent, launcher, type Mark, mark, number, plural, shellPath } from './format.js';
import { type Colour, oneLine, problemText, type Style, safe } from './style.js';

type Place = Pick<Cli, 'env' | 'cwd'>;

export const verdictColours: Record<Verdict, Colour> = { passed: 'green', unproven: 'yellow', failed: 'red' };

const sourceNames: Record<CheckSource, string> = {
  user: 'your tests',
  example: 'your example',
  static: 'static',
  probe: 'start-up',
  tester: 'Tester',
};
const partLooks: Record<Part['status'], [Mark, string]> = {
  confirmed: ['good', 'confirmed'],
  untested: ['doubt', 'present, untested'],
  missing: ['bad', 'missing'],
  unassessed: ['none', 'not assessed'],
};
/** More passing checks than this from one source are counted, not listed. */
const listedPasses = 5;
const shownQuestions = 3;
const shownSurvivors = 3;

export function summaryText(result: RunResult, place: Place, style: Style): string {
  const { report } = result;
  if (!report) return stopText(result, place, style);
  if (report.answer) return `${safe(report.answer)}\n\n${usageText(result, style)}`;
  const section = (title: string, lines: string[]): string =>
    lines.length === 0 ? '' : `${style.bold(title)}\n${indent(lines.join('\n'), 2)}`;
  const verdict = style[verdictColours[report.verdict]](style.bold(report.verdict.toUpperCase()));
  const parts = report.parts.map((part) => {
    const [kind, label] = lookOf(part, report);
    const whose = report.spec?.assumptions.includes(part.text) ? 'assumed; ' : '';
    return `${mark(kind, style)} ${oneLine(part.text)} ${style.dim(`(${whose}${label})`)}`;
  });
  const findings = report.findings.map(({ path, line, text }) => {
    const where = path && !text.startsWith(path) ? `${path}${line ? `:${line}` : ''}: ` : '';
    return `${mark('doubt', style)} ${oneLine(where + text)}`;
  });
  return [
    report.review ? reviewHeading(report.review, style) : `${verdict}  ${safe(report.reason)}`,
    report.review ? reviewLines(report.review, style).join('\n\n') : '',
    report.halted
      ? section(`The ${oneLine(report.halted.role)} says`, [safe(report.halted.text)])
      : section("The Programmer's account", report.summary ? [safe(report.summary)] : []),
    section('Checks', checkLines(report, style)),
    section('Requirement', parts),
    section(
      'The Tester could not test',
      (report.untested ?? []).map((text) => `${mark('doubt', style)} ${oneLine(text)}`),
    ),
    section('Asked for earlier', earlierLines(report, style)),
    section('Open review findings', findings),
    section(
      'Refused or unresolved',
      (report.refused ?? []).map(({ reason, open }) => `${mark(open ? 'doubt' : 'none', style)} ${oneLine(reason)}`),
    ),
    section('Open questions', questionLines(report, style)),
    section(
      'Tests that the change weakens',
      (report.weakened ?? []).map((one) => `${mark('doubt', style)} ${oneLine(describeWeakening(one))}`),
    ),
    section('Faults put in to try the checks', challengeLines(report, style)),
    section('Packages', packageLines(report, style)),
    report.change
      ? section(
          report.judged ? "The Tester's tests" : report.verdict === 'failed' ? 'Best attempt' : 'The change',
          changeLines(report.change, report.verdict === 'failed' && !report.judged, place.cwd, style),
        )
      : section(
          report.verdict === 'failed' ? 'Best attempt' : 'Run it',
          report.review || report.judged ? [] : commandLines(report, result.out, place, style),
        ),
    usageText(result, style),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A part that has tests is never called untested. */
function lookOf({ status, unconfirming = [] }: Part, { checks, verdict }: Report): [Mark, string] {
  const own = status === 'untested' ? checks.filter(({ id }) => unconfirming.includes(id)) : [];
  if (own.some((check) => check.status === 'fail')) return ['bad', 'a test of it fails'];
  if (!own.some((check) => check.status === 'pass')) return partLooks[status];
  // A program that has failed is not challenged.
  return verdict === 'failed' ? ['none', 'its tests pass'] : ['doubt', 'its tests pass, but are not proven'];
}

/** For a run without a verdict. */
export function stopText(result: RunSummary, place: Place, style: Style): string {
  if (result.status === 'running') return `${style.cyan(style.bold('RUNNING'))}\n\n${usageText(result, style)}`;
  const stop = problemText('Stopped', result.stop ?? { message: 'Its process ended before the run did.' }, style);
  const command = style.cyan(resumeCommand(result, place));
  return `${stop}\n\nThe work so far is saved. To continue:\n  ${command}\n\n${usageText(result, style)}`;
}

export function resumeCommand({ run }: RunSummary, place: Place): string {
  return `${launcher(place)} resume ${run}`;
}

function checkLines({ checks, withdrawn }: Report, style: Style): string[] {
  const source = (check: CheckResult): string => style.dim(`(${sourceNames[check.source]})`);
  const passes = checks.filter((check) => check.status === 'pass');
  const passed = passes.flatMap((check) => {
    const alike = passes.filter((other) => other.source === check.source && !isQualified(other));
    if (isQualified(check))
      return [`${mark('good', style)} ${oneLine(check.title)} ${source(check)}\n${indent(safe(check.detail), 4)}`];
    if (alike.length <= listedPasses) return [`${mark('good', style)} ${oneLine(check.title)} ${source(check)}`];
    return alike[0] === check ? [`${mark('good', style)} ${plural(alike.length, 'check')} ${source(check)}`] : [];
  });
  const explained = (status: CheckResult['status'], kind: Mark, prefix: string): string[] =>
    checks
      .filter((check) => check.status === status)
      .map((check) => {
        const detail = check.detail.trim() ? `\n${indent(safe(check.detail).trimEnd(), 4)}` : '';
        return `${mark(kind, style)} ${prefix}${oneLine(check.title)} ${source(check)}${detail}`;
      });
  return [
    ...passed,
    ...explained('fail', 'bad', ''),
    ...explained('not-run', 'doubt', 'Not run: '),
    ...withdrawn.map(
      ({ title, reason }) => `${mark('none', style)} Withdrawn: ${oneLine(title)}\n    ${oneLine(reason)}`,
    ),
  ];
}

function earlierLines({ earlier = [], spec }: Report, style: Style): string[] {
  const holding = earlier.filter(({ status }) => status === 'holds').length;
  return [
    ...(holding > 0
      ? [`${mark('good', style)} ${plural(holding, 'part')} still ${holding > 1 ? 'pass their' : 'passes its'} tests`]
      : []),
    ...earlier
      .filter(({ status }) => status !== 'holds')
      .map(
        ({ status, text, tests }) =>
          `${mark(status === 'broken' ? 'bad' : 'doubt', style)} ${oneLine(text)} ${style.dim(`(${tests.length > 0 ? status : 'the spec lists no test'})`)}`,
      ),
    ...(spec?.replaced ?? []).map(({ was }) => `${mark('none', style)} ${oneLine(was)} ${style.dim('(replaced)')}`),
  ];
}

function questionLines({ questions = [] }: Report, style: Style): string[] {
  const lines = questions.slice(0, shownQuestions).map(({ text, path, line }) => {
    const where = path ? ` ${style.dim(`(${oneLine(path)}:${line})`)}` : '';
    return `${mark('doubt', style)} ${fit(oneLine(text), 400)}${where}`;
  });
  return lines.length > 0
    ? [...lines, style.dim('The program prints the first of each. To settle one, give it as an example.')]
    : [];
}

function challengeLines({ challenge, judged }: Report, style: Style): string[] {
  if (!challenge || challenge.tried + challenge.unchecked.length === 0) return [];
  const labels = {
    unreached: 'No check gets to',
    unnoticed: 'No check noticed any at',
    untried: 'No time was left for',
  };
  const gaps = Object.entries(labels).flatMap(([wanted, label]) => {
    const places = challenge.unchecked.filter(({ why }) => why === wanted).map(({ path, line }) => `${path}:${line}`);
    return places.length > 0 ? `${mark('doubt', style)} ${label} ${fit(oneLine(places.join(', ')), 300)}` : [];
  });
  // The author of the code can tell whether such a fault matters.
  const missed = challenge.survivors
    .slice(0, judged ? shownSurvivors : 0)
    .map(({ path, line, fault }) => `${mark('none', style)} Not caught: ${oneLine(`${path}:${line}, ${fault}`)}`);
  return [
    `${challenge.caught} ${wasCutShort(challenge) ? 'caught before the time ran out' : `of ${challenge.tried} were caught`}`,
    ...missed,
    ...gaps,
  ];
}

function packageLines({ packages }: Report, style: Style): string[] {
  const states = {
    installed: '',
    declined: 'not installed: no consent (pass --install to give it)',
    unknown: 'does not exist',
    failed: 'did not install',
  };
  return packages.map(({ name, version = '', status, detail }) => {
    const why = status === 'failed' && detail ? `: ${detail}` : '';
    const kind = status === 'installed' ? 'good' : status === 'declined' ? 'doubt' : 'bad';
    return `${mark(kind, style)} ${oneLine(`${name} ${version} ${states[status]}${why}`)}`;
  });
}

function commandLines({ commands }: Report, out: string, { cwd }: Place, style: Style): string[] {
  const lines = [
    `cd ${shellPath(out, cwd)}`,
    ...(commands.settings?.split('\n') ?? []),
    commands.install,
    commands.run,
    commands.test,
  ];
  return lines.flatMap((line) => (line ? [style.cyan(safe(line))] : []));
}

function usageText({ run, model, usage, durationMs }: RunSummary, style: Style): string {
  const cached = usage.cachedTokens > 0 ? ` (${number(usage.cachedTokens)} cached)` : '';
  const tokens = `${number(usage.promptTokens)} in${cached}, ${number(usage.completionTokens)} out`;
  return Object.entries({
    Run: `${run} on ${oneLine(model)}`,
    Tokens: `${tokens}, ${plural(usage.calls, 'call')}${usage.estimated ? ' (counts estimated)' : ''}`,
    Cost: cost(usage),
    Time: duration(durationMs),
  })
    .map(([label, value]) => `${style.dim(label.padEnd(7))} ${value}`)
    .join('\n');
}
