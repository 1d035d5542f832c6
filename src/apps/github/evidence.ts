import type { CheckResult } from '../../core/evidence.js';
import type { Report, RunResult } from '../../core/result.js';
import { isQualified } from '../../proof/commands.js';
import type { Issue } from './issue.js';
import { block, fitting, inline, labelled } from './markdown.js';

const statuses = { fail: 'Fails', 'not-run': 'Not run', pass: 'Passes' };
const sources = {
  user: "the project's own",
  example: "the issue's example",
  static: 'static analysis',
  probe: 'start-up probe',
  tester: 'written by a model',
};
const maxListed = 40;

/** A pull request's text: what was shown of the change, and what was not. */
export function evidenceText(issue: Issue, { run, model, usage }: RunResult, report: Report): string {
  const { change, checks, withdrawn, findings } = report;
  const ordered = Object.keys(statuses).flatMap((status) => checks.filter((check) => check.status === status));
  const paragraphs = [
    `Closes ${issue.url}`,
    `**Verdict: ${report.verdict}.** ${inline(report.reason)}`,
    ...(report.summary ? [labelled("The Programmer's account:", report.summary)] : []),
    ...list('Checks', ordered.map(checkLine)),
    ...list('Files', change?.files.map(({ path, status }) => `${inline(path, 200)} (${status})`) ?? []),
    ...list(
      'Withdrawn tests',
      withdrawn.map(({ title, reason }) => inline(`${title}: ${reason}`, 300)),
    ),
    ...list('The Tester could not test', report.untested?.map((text) => inline(text, 300)) ?? []),
    ...list(
      'Open review findings',
      findings.map(({ text }) => inline(text, 300)),
    ),
    ...list('Refused changes', report.refused?.map(({ reason }) => inline(reason, 300)) ?? []),
    ...list('Remarks', change?.remarks.map((remark) => inline(remark, 300)) ?? []),
    ...ordered
      .filter((check) => isQualified(check) || (check.status !== 'pass' && check.detail))
      .map(({ status, title, detail }) => `**${statuses[status]}:** ${inline(title, 200)}\n\n${block(detail)}`),
    ...(change?.notes.map(({ text }) => labelled("A model's note:", text)) ?? []),
  ];
  const shown = paragraphs.slice(0, fitting(paragraphs));
  const cost = usage.costUsd === null ? 'unknown' : `${usage.costUsd.toFixed(4)} USD`;
  const tokens = usage.promptTokens + usage.completionTokens;
  return [
    ...shown,
    ...(shown.length < paragraphs.length ? ["The rest did not fit here. The run's report has it."] : []),
    `A model wrote this change. Surefoot run \`${run}\` with ${inline(model)}. Calls: ${usage.calls}. Tokens: ${tokens}. Cost: ${cost}.`,
  ].join('\n\n');
}

function checkLine({ status, title, source }: CheckResult): string {
  return `**${statuses[status]}:** ${inline(title, 200)} (${sources[source]})`;
}

function list(heading: string, items: string[]): string[] {
  const more = items.length > maxListed ? [`and ${items.length - maxListed} more`] : [];
  const lines = [...items.slice(0, maxListed), ...more].map((item) => `- ${item}`);
  return items.length > 0 ? [`### ${heading}\n\n${lines.join('\n')}`] : [];
}
