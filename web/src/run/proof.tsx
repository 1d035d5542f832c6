import { Bug, Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  type CheckResult,
  type EarlierPart,
  type Part,
  type Question,
  wasCutShort,
} from '../../../src/core/evidence.js';
import type { Report } from '../../../src/core/result.js';
import { plural } from '../format.js';
import { useAction } from '../ui/action.js';
import { Inline } from '../ui/inline.js';
import { Mark, type Marked, Pill } from '../ui/marks.js';
import { Fold, Some } from '../ui/more.js';
import { Picture } from '../ui/picture.js';
import { Alert, Empty } from '../ui/states.js';
import { inPageWords } from '../wording.js';
import { Check } from './checks.js';

/** Sends an answer as the next request. */
export type Answer = (request: { text: string; intent: 'confirm' | 'change' }) => Promise<void>;

const where = ({ path, line }: { path?: string; line?: number }): string => [path, line].filter(Boolean).join(':');

/** Without its file, and the numbers that tie it to its parts. */
const titleOf = ({ test, title }: Pick<CheckResult, 'test' | 'title'>): string =>
  (test ?? title).replace(/^(?:\S+::)?(?:\[[\d, ]+\] )?/, '');

export function Proof({ report, out, answer }: { report?: Report; out: string; answer?: Answer }): ReactNode {
  if (!report) {
    return (
      <Empty icon={Scale} title="No verdict yet">
        <p>When the turn ends, each part of the request stands here with the tests that prove it.</p>
      </Empty>
    );
  }
  const { checks, parts, challenge, halted, earlier = [], questions = [] } = report;
  const testsOf = (part: Part): CheckResult[] =>
    checks.filter(({ id }) => part.checks.includes(id) || part.unconfirming?.includes(id));
  const placed = new Set(parts.flatMap(testsOf));
  const others = checks.filter((check) => !placed.has(check));
  const telling = others.filter(({ compares, status }) => compares || status !== 'pass');
  const pictured = [...new Map(checks.map((check) => [check.screenshot, check]))].filter(([hash]) => hash);
  const confirmed = parts.filter(({ status }) => status === 'confirmed').length;
  return (
    <div className="proof">
      <div className="verdict">
        <header>
          <Pill state={report.answer ? 'answered' : report.verdict} />
          {parts.length > 0 && (
            <span>
              <b>{confirmed}</b> of {plural(parts.length, 'part')} confirmed
            </span>
          )}
          {earlier.length > 0 && (
            <span>
              <b>{earlier.filter(({ status }) => status === 'holds').length}</b> of {earlier.length} earlier still hold
            </span>
          )}
          {challenge && challenge.tried > 0 && (
            <span>
              <b>{challenge.caught}</b>{' '}
              {wasCutShort(challenge)
                ? 'of the planted faults caught before the time ran out'
                : `of ${plural(challenge.tried, 'planted fault')} caught`}
            </span>
          )}
        </header>
        <p>
          <Inline text={inPageWords(report.reason)} />
        </p>
      </div>
      {halted && <Alert error={{ message: `The ${halted.role} needs you.`, hint: `\n${halted.text}` }} />}
      {questions.map((question) => (
        <OpenQuestion key={question.id} question={question} answer={answer} />
      ))}
      <Group title="What was asked for" of={parts}>
        {(part) => <ProvenPart key={`${part.number}${part.text}`} part={part} tests={testsOf(part)} />}
      </Group>
      {pictured.length > 0 && (
        <section className="group">
          <h3 className="eyebrow">On screen</h3>
          <div className="screens">
            <Some of={pictured} step={6}>
              {([hash = '', check]) => (
                <figure key={hash}>
                  <Picture hash={hash} alt={titleOf(check)} />
                  <figcaption>{titleOf(check)}</figcaption>
                </figure>
              )}
            </Some>
          </div>
        </section>
      )}
      <Group title="Replaced by your later word" of={report.spec?.replaced ?? []}>
        {({ was }) => (
          <p key={was} className="check">
            <Mark of="undone" /> <s>{was}</s>
          </p>
        )}
      </Group>
      <Group title="Asked for earlier" of={earlier}>
        {(part) => <Earlier key={part.number} part={part} />}
      </Group>
      <Group title={placed.size > 0 ? 'Other checks' : 'Checks'} of={telling}>
        {(check) => <Test key={check.id} check={check} />}
      </Group>
      <Remarks report={report} />
      <Delivery report={report} out={out} />
    </div>
  );
}

function Group<T>({ title, of, children }: { title: string; of: T[]; children(item: T): ReactNode }): ReactNode {
  if (of.length === 0) return null;
  return (
    <section className="group">
      <h3 className="eyebrow">{title}</h3>
      <Some of={of}>{children}</Some>
    </section>
  );
}

function ProvenPart({ part, tests }: { part: Part; tests: CheckResult[] }): ReactNode {
  return (
    <article className="part">
      <header>
        <Mark of={part.status} />
        <p className="typed">{part.text}</p>
        <small>{part.status}</small>
      </header>
      <Some of={tests} step={8}>
        {(check) => <Test key={check.id} check={check} />}
      </Some>
    </article>
  );
}

const earlierMarks = { holds: 'pass', broken: 'fail', unchecked: 'untested' } as const;

function Earlier({ part: { text, status, tests } }: { part: EarlierPart }): ReactNode {
  const title = (
    <>
      <Mark of={earlierMarks[status]} />
      <span className="typed">{text}</span>
      <small>{status === 'holds' ? plural(tests.length, 'test') : tests.length > 0 ? status : 'has no test'}</small>
    </>
  );
  if (tests.length === 0) return <p className="check">{title}</p>;
  return (
    <Fold className="check earlier" title={title} open={status !== 'holds'}>
      {tests.map((test) => (
        <p key={test.title}>
          <Mark of={test.status} /> {titleOf(test)}
        </p>
      ))}
    </Fold>
  );
}

function Test({ check }: { check: CheckResult }): ReactNode {
  const { caught } = check;
  return (
    <div className="test">
      <Check result={{ ...check, title: titleOf(check), screenshot: undefined }} />
      {caught && (
        <p className="caught">
          <Bug />
          <span>
            Seen to fail {caught.path && 'on '}
            <Inline text={caught.fault} /> {caught.path && 'in '}
            <span className="mono">{where(caught)}</span>
          </span>
        </p>
      )}
    </div>
  );
}

/** An answer is an example in the next request, so it becomes a test. */
function OpenQuestion({ question, answer }: { question: Question; answer?: Answer }): ReactNode {
  const { input, answers } = question;
  const { busy, error, act } = useAction();
  const choose = (output: string) => (): void =>
    act(async () => {
      const text = `The program must do this:\n\n\`\`\`\n${input}\n${output.trimEnd()}\n\`\`\``;
      await answer?.({ text, intent: output === answers[0] ? 'confirm' : 'change' });
    });
  return (
    <section className="question">
      <h3>
        Which is right? <small className="mono">{where(question)}</small>
      </h3>
      <pre className="output">{input}</pre>
      <div className="answers">
        {answers.map((output, at) => (
          <button key={output} type="button" disabled={busy || !answer} onClick={choose(output)}>
            <pre>{output.trimEnd() || '(nothing)'}</pre>
            <small>{at === 0 ? 'as it is now' : 'make it so'}</small>
          </button>
        ))}
      </div>
      <Alert error={error} />
    </section>
  );
}

type Remark = [mark: Marked, text: string, note?: string];

const unchecked = {
  unreached: 'No test gets here',
  unnoticed: 'No test notices a fault here',
  untried: 'There was no time to try a fault here',
};

function Remarks({ report }: { report: Report }): ReactNode {
  const { spec, challenge, change } = report;
  const reviewed = report.review?.findings.map((one) => ({ ...one, text: `${one.issue} ${one.suggestion}` })) ?? [];
  const lists: Record<string, Remark[] | undefined> = {
    'Findings of the review': [...report.findings, ...reviewed].map((one) => ['untested', one.text, where(one)]),
    'Tests that were weakened': report.weakened?.map(({ path, test, how }) => [
      'untested',
      `${test ?? path}: ${how}`,
      path,
    ]),
    'Examples that were not run': spec?.unchecked.map(({ quote, reason }) => ['not-run', quote, reason]),
    'What the Tester could not test': report.untested?.map((text) => ['not-run', text]),
    'Changes that were refused': report.refused?.map(({ path, reason }) => ['rejected', reason, path]),
    'Assumed, since you did not say': (change ? spec?.assumptions.toReversed() : spec?.assumptions)?.map((text) => [
      'untested',
      text,
    ]),
    'Left to you': spec?.questions.map((text) => ['waiting', text]),
    'Code that is not proven': challenge?.unchecked.map((one) => ['untested', unchecked[one.why], where(one)]),
    'Tests that were withdrawn': report.withdrawn.map(({ title, reason }) => ['skipped', `${title}: ${reason}`]),
    'Files that were judged': report.judged?.map((path) => ['done', path]),
    'Taken from your uncommitted work': change?.taken?.map((path) => ['done', path]),
    Packages: report.packages.map(({ name, status }) => [status === 'installed' ? 'done' : 'not-run', name, status]),
  };
  return Object.entries(lists).map(([title, remarks = []]) => (
    <Group key={title} title={title} of={[...remarks.entries()]}>
      {([place, [mark, text, note]]) => (
        <p key={place} className="check">
          <Mark of={mark} />
          <span>
            <Inline text={text} />
          </span>
          <small>{note}</small>
        </p>
      )}
    </Group>
  ));
}

function Delivery({ report: { change, commands, review }, out }: { report: Report; out: string }): ReactNode {
  if (review || change?.files.length === 0) return null;
  const branch = change?.commit?.branch ?? change?.branch?.name;
  const lines = change
    ? [
        change.applied && `Written into ${change.repo}`,
        branch && `On the branch ${branch}`,
        change.patch ? `Patch: ${change.patch.path}` : 'A worker made it. Download has the result.',
        ...change.remarks.map(inPageWords),
      ]
    : [out, ...Object.values(commands).map((command) => command && `$ ${command}`)];
  return (
    <section className="group">
      <h3 className="eyebrow">Delivered</h3>
      <pre className="output">{lines.filter(Boolean).join('\n')}</pre>
    </section>
  );
}
