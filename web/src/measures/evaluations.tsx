import { ChartColumn, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { colour } from '../../../src/apps/eval/html/svg.js';
import type { Published } from '../../../src/apps/eval/publish.js';
import type { ArmReport } from '../../../src/apps/eval/results.js';
import type { Evaluation } from '../../../src/apps/studio/shapes.js';
import { download, useAnswer } from '../api.js';
import { ago, compact, cost, modelName, percent, plural } from '../format.js';
import { useAction } from '../ui/action.js';
import { Stat } from '../ui/marks.js';
import { Alert, Empty, Pending } from '../ui/states.js';

const incomplete = { message: 'Some runs have not finished.', hint: 'The figures cover only those that have.' };

export function EvaluationsPage({ id }: { id?: string }): ReactNode {
  const [, navigate] = useLocation();
  const { data, error } = useAnswer<Published[]>('/evaluations');
  if (!data) return <Pending error={error} />;
  const shown = id ?? data[0]?.id;
  return (
    <main className="page">
      <title>Evaluations · Surefoot</title>
      <header>
        <h1>Evaluations</h1>
        {data.length > 0 && (
          <select
            aria-label="Evaluation"
            value={shown}
            onChange={(event) => navigate(`/evaluations/${encodeURIComponent(event.target.value)}`)}
          >
            {data.map((entry) => (
              <option key={entry.id} value={entry.id}>
                {`${entry.id} · ${plural(entry.tasks, 'task')} from ${entry.taskSets.join(', ')} · ${ago(entry.createdAt)}`}
              </option>
            ))}
          </select>
        )}
      </header>
      {shown ? (
        <Report id={shown} />
      ) : (
        <div className="card">
          <Empty icon={ChartColumn} title="No evaluations yet">
            <p>
              <code>surefoot eval</code> runs several chains or models on the same tasks. Its reports appear here, with
              the arms side by side.
            </p>
          </Empty>
        </div>
      )}
    </main>
  );
}

function Report({ id }: { id: string }): ReactNode {
  const { data, error } = useAnswer<Evaluation>(`/evaluations/${encodeURIComponent(id)}`);
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Alert error={data.complete ? null : incomplete} />
      <div className="arms">
        {data.arms.map((arm, index) => (
          <Arm key={arm.name} arm={arm} series={index} />
        ))}
      </div>
      <div
        className="report"
        ref={(report) => report?.querySelector('section:last-child > details')?.setAttribute('open', '')}
        // biome-ignore lint/security/noDangerouslySetInnerHtml: the report's own template has escaped all text, and the page's policy runs no other script.
        dangerouslySetInnerHTML={{ __html: data.charts }}
      />
      <Downloads evaluation={data} />
    </>
  );
}

function Downloads({ evaluation: { id, files } }: { evaluation: Evaluation }): ReactNode {
  const { busy, error, act } = useAction();
  return (
    <>
      <footer className="pager">
        {Object.entries(files).map(([name, hash]) => (
          <button
            key={name}
            type="button"
            disabled={busy}
            onClick={() => act(() => download(`/blobs/${hash}`, `${id}-${name}`))}
          >
            <Download /> {name}
          </button>
        ))}
      </footer>
      <Alert error={error} />
    </>
  );
}

function Arm({ arm, series }: { arm: ArmReport; series: number }): ReactNode {
  const { count, n, rate, low, high } = arm.solved;
  const tokens = arm.promptTokens.mean === null ? null : arm.promptTokens.mean + (arm.completionTokens.mean ?? 0);
  return (
    <section className="card arm">
      <h2>
        <i style={{ background: colour(series) }} />
        <span className="line">{arm.name}</span>
      </h2>
      <small>
        {modelName(arm.model)}
        {arm.reimplementation && ' · re-implementation'}
      </small>
      <strong>{rate === null ? '–' : percent(rate)}</strong>
      <p>
        {rate === null ? 'No hidden checks were run' : `${count} of ${n} solved`}
        {low !== null && high !== null && <small>{` · 95% interval ${percent(low)} to ${percent(high)}`}</small>}
      </p>
      <dl className="stats">
        <Stat label="Calls a task">{arm.calls.mean?.toFixed(1) ?? 'none'}</Stat>
        <Stat label="Tokens">{tokens === null ? 'none' : compact(Math.round(tokens))}</Stat>
        <Stat label="Cost">{cost(arm.costUsd.mean)}</Stat>
      </dl>
    </section>
  );
}
