import { Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Report } from '../../../src/core/result.js';
import { Inline } from '../ui/inline.js';
import { Mark, type Marked, Pill } from '../ui/marks.js';
import { Some } from '../ui/more.js';
import { Empty } from '../ui/states.js';
import { Check, sourceNames } from './checks.js';

export function Verdict({ report, run, out }: { report?: Report; run: string; out: string }): ReactNode {
  if (!report) {
    return (
      <Empty icon={Scale} title="No verdict yet">
        <p>The run ends with checks that no model takes part in. They give the verdict.</p>
      </Empty>
    );
  }
  const { checks, parts, withdrawn, packages, change } = report;
  const evidence = checks.filter(({ compares, status, screenshot }) => compares || status !== 'pass' || screenshot);
  const findings = [
    ...report.findings,
    ...(report.review?.findings.map(({ path, line, issue, suggestion }) => ({
      path,
      line,
      text: `${issue} ${suggestion}`,
    })) ?? []),
  ];
  const commands = Object.values(report.commands).filter(Boolean);
  return (
    <>
      <div className="verdict">
        <Pill state={report.verdict} />
        <p>{report.reason}</p>
      </div>
      <dl className="sources">
        {Object.entries(sourceNames).map(([source, name]) => {
          const own = checks.filter((check) => check.source === source);
          const passed = own.filter(({ status }) => status === 'pass').length;
          return (
            own.length > 0 && (
              <div
                key={source}
                className={own.some(({ status }) => status === 'fail') ? 'bad' : passed > 0 ? 'good' : 'quiet'}
              >
                <dd>
                  {passed}
                  <span> of {own.length}</span>
                </dd>
                <dt>{name}</dt>
              </div>
            )
          );
        })}
      </dl>
      {evidence.length > 0 && (
        <section className="group">
          <h3 className="eyebrow">Evidence</h3>
          <Some of={evidence}>{(result) => <Check key={result.id} result={result} />}</Some>
        </section>
      )}
      <List title="What was asked for" items={parts.map(({ status, text }) => [status, text, status])} />
      <List
        title="Findings of the review"
        items={findings.map(({ path, line, text }) => ['untested', text, [path, line].filter(Boolean).join(':')])}
      />
      <List
        title="Tests that the Tester withdrew"
        items={withdrawn.map(({ title, reason }) => ['skipped', `${title}: ${reason}`, ''])}
      />
      <List
        title="Changes that were refused"
        items={(report.refused ?? []).map(({ path = '', reason }) => ['rejected', reason, path])}
      />
      <List title="Taken from your uncommitted work" items={(change?.taken ?? []).map((path) => ['done', path, ''])} />
      <List
        title="Packages"
        items={packages.map(({ name, status }) => [status === 'installed' ? 'done' : 'not-run', name, status])}
      />
      <section className="group">
        <h3 className="eyebrow">Delivered to</h3>
        <pre className="output">
          {(change
            ? [
                change.branch && `Branch ${change.branch.name}`,
                change.applied && change.repo,
                change.patch?.path ??
                  (change.files.length > 0 && `A worker made it. To see where it went:\n$ surefoot resume ${run}`),
                change.taken?.length && `Taken from your uncommitted work: ${change.taken.join(', ')}`,
                ...change.remarks,
              ]
            : [out, ...commands.map((command) => `$ ${command}`)]
          )
            .filter(Boolean)
            .join('\n') || 'Nothing was changed.'}
        </pre>
      </section>
    </>
  );
}

function List({ title, items }: { title: string; items: [mark: Marked, text: string, note: string][] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <section className="group">
      <h3 className="eyebrow">{title}</h3>
      <Some of={[...items.entries()]}>
        {([place, [mark, text, note]]) => (
          <p key={place} className="check">
            <Mark of={mark} />
            <span>
              <Inline text={text} />
            </span>
            <small>{note}</small>
          </p>
        )}
      </Some>
    </section>
  );
}
