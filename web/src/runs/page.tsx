import { Footprints, Search, SearchX } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Link } from 'wouter';
import { type RunList, type RunState, runStates, stateOf } from '../../../src/apps/studio/shapes.js';
import type { RunSummary } from '../../../src/core/result.js';
import { pageSize, runsPath, useAnswer } from '../api.js';
import { ago, compact, cost, duration, headline, modelName, number, sentence, tokensOf } from '../format.js';
import { Inline } from '../ui/inline.js';
import { useKeys } from '../ui/keys.js';
import { Pill } from '../ui/marks.js';
import { Alert, Empty, Pending } from '../ui/states.js';
import { StartingRuns } from './starting.js';

export function RunsPage({ compose }: { compose(): void }): ReactNode {
  const [{ q, state, offset }, setQuery] = useState({ q: '', state: '' as RunState | '', offset: 0 });
  const { data, error } = useAnswer<RunList>(runsPath({ q, state, offset }), 1500);
  const search = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => search.current?.focus(), j: () => focusRow(1), k: () => focusRow(-1) });
  if (!data) return <Pending error={error} />;

  const all = Object.values(data.counts).reduce((sum, count) => sum + count);
  const turn = (by: number) => (): void => setQuery({ q, state, offset: offset + by * pageSize });
  return (
    <main className="page">
      <title>Runs · Surefoot</title>
      <header>
        <h1>Runs</h1>
        <label className="search">
          <Search />
          <input
            ref={search}
            type="search"
            aria-label="Search the runs"
            placeholder="Requirement, model, chain or id"
            maxLength={500}
            value={q}
            onChange={(event) => setQuery({ q: event.target.value, state, offset: 0 })}
          />
          <kbd>/</kbd>
        </label>
      </header>
      <div className="chips">
        {(['', ...runStates] as const).map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === state}
            onClick={() => setQuery({ q, state: name, offset: 0 })}
          >
            {sentence(name || 'all')} <span>{number(name ? data.counts[name] : all)}</span>
          </button>
        ))}
      </div>
      <Alert error={error} />
      <StartingRuns />
      <div className="card">
        {data.runs.map((run) => (
          <Row key={run.run} run={run} />
        ))}
        {data.total === 0 &&
          (q || state ? <Empty icon={SearchX} title="No run matches" /> : <FirstRun compose={compose} />)}
      </div>
      {(offset > 0 || data.total > pageSize) && (
        <footer className="pager">
          {number(offset + 1)}–{number(offset + data.runs.length)} of {number(data.total)}
          <button type="button" disabled={offset === 0} onClick={turn(-1)}>
            Newer
          </button>
          <button type="button" disabled={offset + pageSize >= data.total} onClick={turn(1)}>
            Older
          </button>
        </footer>
      )}
    </main>
  );
}

function Row({ run }: { run: RunSummary }): ReactNode {
  const { usage } = run;
  return (
    <Link className="run-row" href={`/runs/${run.run}`}>
      <Pill state={stateOf(run)} />
      <span className="what">
        <span className="line">
          <Inline text={headline(run.requirement)} />
        </span>
        <small>
          <span className="mono">{run.run}</span> · {run.chain} · {modelName(run.model)}
        </small>
      </span>
      <span className="figure">
        {compact(tokensOf(usage))} tokens
        <small>{usage.costUsd === null ? 'cost unknown' : cost(usage.costUsd, usage.estimated)}</small>
      </span>
      <span className="figure">
        {duration(run.durationMs)}
        <small title={run.startedAt}>{ago(run.startedAt)}</small>
      </span>
    </Link>
  );
}

function FirstRun({ compose }: { compose(): void }): ReactNode {
  return (
    <Empty icon={Footprints} title="No runs yet">
      <p>
        Say what you want built, and watch the team write and check it. Runs that you start with{' '}
        <code>surefoot build</code> appear here too.
      </p>
      <button type="button" className="primary" onClick={compose}>
        Start the first run
      </button>
    </Empty>
  );
}

function focusRow(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('.run-row')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
}
