import { Footprints, Search, SearchX } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { folderOf, type RunList, type RunState, runStates, stateOf } from '../../../src/apps/studio/shapes.js';
import { get, pageSize, runsPath, useAnswer } from '../api.js';
import {
  ago,
  compact,
  cost,
  duration,
  headline,
  modelName,
  nameOf,
  number,
  plural,
  sentence,
  tokensOf,
} from '../format.js';
import { useKept } from '../ui/kept.js';
import { useKeys } from '../ui/keys.js';
import { Pill } from '../ui/marks.js';
import { Alert, Empty, Pending } from '../ui/states.js';
import { StartingRuns } from './starting.js';

interface Query {
  q: string;
  state: RunState | '';
  offset: number;
}

export function RunsPage({ compose }: { compose(): void }): ReactNode {
  const [kept, keep] = useKept('place', 'list');
  const query: Query = { q: '', state: '', offset: 0, ...JSON.parse(kept || '{}') };
  const { q, state, offset } = query;
  const setQuery = (next: Query): void => keep(JSON.stringify(next));
  const { data, error } = useAnswer<RunList>(runsPath(query), 1500);
  const [, navigate] = useLocation();
  const search = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => search.current?.focus(), j: () => focusRow(1), k: () => focusRow(-1) });
  useKeptScroll(data !== undefined);
  if (!data) return <Pending error={error} />;

  // What is on the page may still be the answer to the last letter but one.
  const openFirst = async (): Promise<void> => {
    const [first] = (await get<RunList>(runsPath(query)).catch(() => data)).runs;
    if (first) navigate(`/runs/${first.run}`);
  };
  const all = Object.values(data.counts).reduce((sum, count) => sum + count);
  const turn = (by: number) => (): void => setQuery({ q, state, offset: offset + by * pageSize });
  return (
    <main className="page">
      <title>Projects · Surefoot</title>
      <header>
        <h1>Projects</h1>
        <label className="search">
          <Search />
          <input
            ref={search}
            type="search"
            aria-label="Search the projects"
            placeholder="Project, request, model or id"
            maxLength={500}
            value={q}
            onChange={(event) => setQuery({ q: event.target.value, state, offset: 0 })}
            onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && openFirst()}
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
          (q || state ? <Empty icon={SearchX} title="Nothing matches" /> : <FirstRun compose={compose} />)}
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

function Row({ run }: { run: RunList['runs'][number] }): ReactNode {
  const { usage } = run;
  const folder = folderOf(run);
  return (
    <Link className="run-row" href={`/runs/${run.run}`}>
      <Pill state={run.undone ? 'undone' : stateOf(run)} />
      <span className="what">
        <span className="line">
          <strong>{nameOf(folder)}</strong> {headline(run.requirement)}
        </span>
        <small className="line" title={folder}>
          {plural(run.turns ?? 1, 'turn')} · {modelName(run.model)} · {folder}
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
    <Empty icon={Footprints} title="No projects yet">
      <p>
        Say what you want built, and watch the team write and check it. Runs that you start with{' '}
        <code>surefoot build</code> appear here too.
      </p>
      <button type="button" className="primary" onClick={compose}>
        Start the first one
      </button>
    </Empty>
  );
}

function focusRow(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('.run-row')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
}

/** The list is where it was left, after a visit to a project and after a reload. */
function useKeptScroll(drawn: boolean): void {
  useLayoutEffect(() => {
    if (!drawn) return;
    scrollTo(0, Number(sessionStorage.getItem('place:scroll')));
    const note = (): void => sessionStorage.setItem('place:scroll', String(scrollY));
    addEventListener('scroll', note);
    return () => {
      removeEventListener('scroll', note);
      scrollTo(0, 0);
    };
  }, [drawn]);
}
