import { quote } from 'shell-quote';
import type { Change } from '../../../core/repository.js';
import type { Report, ReviewFinding } from '../../../core/result.js';
import { indent, mark, plural, shellPath } from './format.js';
import { oneLine, type Style, safe } from './style.js';

/** Where a change went, and what to type next. One that failed is there to be read, not taken. */
export function changeLines(change: Change, failed: boolean, cwd: string, style: Style): string[] {
  const { repo, files, patch, branch, commit, applied, notes, remarks, taken = [] } = change;
  const git = repo === cwd ? 'git' : `git -C ${shellPath(repo, cwd)}`;
  const command = (line: string): string => style.cyan(safe(line));
  const own = branch?.uncommitted.length ?? 0;
  const patching = patch ? [command(`${git} apply ${shellPath(patch.path, '/dev/null')}`)] : [];
  // The journal of a worker's run ends before its submitter delivers it.
  const unwritten =
    files.length > 0 ? 'A worker made it. Resume the run to see where it went.' : 'Nothing was changed.';
  const committed = commit
    ? [`It is a new commit on ${safe(commit.branch)}.`, command(`${git} show ${commit.id.slice(0, 12)}`)]
    : [];
  const delivery = branch
    ? [
        `It is on the new branch ${safe(branch.name)}. Your own files are as they were.`,
        command(`${git} show ${branch.commit.slice(0, 12)}`),
        ...(failed
          ? []
          : own > 0
            ? [
                `The commit before it holds your uncommitted work (${plural(own, 'file')}). To take the change alone:`,
                ...patching,
              ]
            : [command(`${git} merge ${quote([branch.name])}`)]),
      ]
    : applied || commit
      ? [...(applied ? [`It was written into ${safe(repo)}.`] : []), ...committed]
      : failed && patch
        ? [`Your own files are as they were. The patch is ${safe(shellPath(patch.path, cwd))}`]
        : [patch ? 'Your own files are as they were. To apply the patch:' : unwritten, ...patching];
  return [
    ...files.map(({ path, status }) => `${style.dim(status.padEnd(8))} ${oneLine(path)}`),
    ...(taken.length > 0 ? [`Taken from your uncommitted work: ${oneLine(taken.join(', '))}`] : []),
    ...remarks.map((remark) => `${mark('doubt', style)} ${oneLine(remark)}`),
    ...delivery,
    ...notes.map(({ name, text, path }) => `\n${style.bold(name)} ${style.dim(safe(path))}\n${safe(account(text))}`),
  ];
}

/** The checks are listed already, so a note is shown without its heading and its evidence. */
function account(note: string): string {
  return note.slice(note.indexOf('\n'), note.lastIndexOf('\n## ')).trim();
}

export function reviewHeading({ findings }: NonNullable<Report['review']>, style: Style): string {
  const confirmed = findings.filter(({ confirmedBy }) => confirmedBy).length;
  return style.bold(
    findings.length === 0 ? 'No findings' : `${plural(findings.length, 'finding')}, ${confirmed} confirmed`,
  );
}

export function reviewLines({ findings, unread }: NonNullable<Report['review']>, style: Style): string[] {
  return [
    ...findings.map((finding) => findingText(finding, style)),
    ...(unread.length > 0 ? [`${mark('doubt', style)} No reviewer read: ${oneLine(unread.join(', '))}`] : []),
  ];
}

function findingText(finding: ReviewFinding, style: Style): string {
  const { path, line, severity, confidence, probability, confirmedBy, stage } = finding;
  const facts = [
    `${stage}, ${severity} severity`,
    `confidence ${confidence ?? 'not stated'}`,
    ...(stage === 'check' ? [] : [`token probability ${probability ?? 'unmeasured'}`]),
  ];
  const by = confirmedBy?.kind === 'test' ? 'a model-written test that fails' : 'a failing check';
  const body = [
    finding.issue,
    finding.thought && `Thought: ${finding.thought}`,
    finding.suggestion && `Suggestion: ${finding.suggestion}`,
    confirmedBy ? `Confirmed by ${by}: ${confirmedBy.title}` : 'Not confirmed by any check.',
  ];
  const head = `${mark(confirmedBy ? 'bad' : 'doubt', style)} ${style.bold(oneLine(`${path}:${line}`))}`;
  return `${head} ${style.dim(`(${facts.join(', ')})`)}\n${indent(safe(body.filter(Boolean).join('\n')), 4)}`;
}
