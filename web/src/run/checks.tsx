import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CheckResult, CheckSource } from '../../../src/core/evidence.js';
import type { Report } from '../../../src/core/result.js';
import { duration, sentence } from '../format.js';
import { Mark } from '../ui/marks.js';
import { Fold, Some } from '../ui/more.js';
import { Picture } from '../ui/picture.js';
import { Empty } from '../ui/states.js';
import { Picker } from './picker.js';
import { type EventOf, placeOf } from './story.js';

export const sourceNames: Record<CheckSource, string> = {
  user: 'Your tests',
  example: 'Your examples',
  static: 'Static analysis',
  probe: 'Start-up',
  tester: 'The Tester’s tests',
};

export function tally(results: CheckResult[]): string {
  const count = (status: string): number => results.filter((result) => result.status === status).length;
  return `${count('pass')} of ${results.length} checks pass${count('not-run') ? `, ${count('not-run')} not run` : ''}`;
}

export function Pips({ results }: { results: CheckResult[] }): ReactNode {
  return (
    <span className="pips" aria-hidden="true">
      {results.slice(0, 24).map(({ id, status }) => (
        <i key={id} className={status} />
      ))}
    </span>
  );
}

export function Checks(props: {
  rounds: EventOf<'check'>[];
  report?: Report;
  seq?: number;
  choose(seq?: number): void;
}): ReactNode {
  const { rounds, report, seq, choose } = props;
  const chosen = rounds.find((round) => round.seq === seq) ?? (report ? undefined : rounds.at(-1));
  const results = chosen?.result.results ?? report?.checks;
  if (!results) {
    return (
      <Empty icon={FlaskConical} title="Nothing has been checked yet">
        <p>Your examples, static analysis, a start-up probe and the Tester’s tests run on each version.</p>
      </Empty>
    );
  }
  const options = rounds.map((round, index) => ({
    seq: round.seq,
    label: `${index + 1}`,
    mark: round.result.results.some(({ status }) => status === 'fail') ? ('fail' as const) : ('pass' as const),
  }));
  return (
    <>
      <Picker label="Round" options={options} chosen={chosen?.seq} choose={choose} whole={report && 'Delivered'} />
      <div className="lead">
        <p>
          {tally(results)}
          <small>
            {chosen ? `${sentence(placeOf(chosen.key))} · ${duration(chosen.ms)}` : 'On the delivered code'}
          </small>
        </p>
        <Pips results={results} />
      </div>
      {Object.entries(sourceNames).map(([source, name]) => {
        const own = results.filter((result) => result.source === source);
        return (
          own.length > 0 && (
            <section key={`${chosen?.seq}${source}`} className="group">
              <h3 className="eyebrow">{name}</h3>
              <Some of={own}>{(result) => <Check key={result.id} result={result} />}</Some>
            </section>
          )
        );
      })}
    </>
  );
}

export function Check({ result }: { result: CheckResult }): ReactNode {
  const { status, detail, output, screenshot, locations = [] } = result;
  const title = (
    <>
      <Mark of={status} />
      <span>{result.title}</span>
      <small>{status === 'not-run' ? 'not run' : result.errorType}</small>
    </>
  );
  if (!detail && !output && !screenshot) return <p className="check">{title}</p>;
  return (
    <Fold className="check" title={title} open={status !== 'pass' || Boolean(screenshot)}>
      {detail && <pre className="output">{detail}</pre>}
      {output && !detail.includes(output) && <pre className="output">{output}</pre>}
      {locations.length > 0 && (
        <small className="mono">{locations.map(({ path, line }) => `${path}:${line}`).join('  ')}</small>
      )}
      {screenshot && <Picture hash={screenshot} alt={result.title} />}
    </Fold>
  );
}
