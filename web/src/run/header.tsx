import { Download, Share2, Square } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { stateOf } from '../../../src/apps/studio/shapes.js';
import type { RunSummary } from '../../../src/core/result.js';
import { download, post, shared } from '../api.js';
import { cost, duration, headline, modelName, number, tokensOf } from '../format.js';
import { useAction } from '../ui/action.js';
import { Inline } from '../ui/inline.js';
import { Pill, Stat } from '../ui/marks.js';
import { Alert } from '../ui/states.js';

/** `summary` is of the moment shown; the buttons act on the run as it is `now`. `lastAt` is absent in a replay. */
export function Header({ summary, now, lastAt }: { summary: RunSummary; now: RunSummary; lastAt?: number }): ReactNode {
  const { run, usage } = summary;
  const { busy, error, act } = useAction();
  const title = headline(summary.requirement);
  const save = (what: string, ending: string) => (): void =>
    act(() => download(`/runs/${run}/${what}`, `${run}.${ending}`));
  return (
    <header className="run-head">
      <title>{`${title.slice(0, 60)} · Surefoot`}</title>
      <p className="about">
        <Pill state={stateOf(summary)} />
        <span className="line">
          <span className="mono">{run}</span> · {summary.chain} chain · {modelName(summary.model)}
        </span>
      </p>
      <div className="actions">
        {!shared && now.status === 'running' && (
          <button type="button" disabled={busy} onClick={() => act(() => post(`/runs/${run}/stop`))}>
            <Square /> Stop
          </button>
        )}
        {!shared && now.status === 'finished' && (
          <button type="button" disabled={busy} onClick={save('archive', 'zip')}>
            <Download /> Download
          </button>
        )}
        {!shared && (
          <button
            type="button"
            disabled={busy}
            title="One HTML file with the prompts, replies and code"
            onClick={save('page', 'html')}
          >
            <Share2 /> Save as page
          </button>
        )}
      </div>
      <h1 title={title}>
        <Inline text={title} />
      </h1>
      <dl className="stats">
        <Stat label="Time">
          <Elapsed ms={summary.durationMs} since={now.status === 'running' && !shared ? lastAt : undefined} />
        </Stat>
        <Stat label="Calls">{number(usage.calls)}</Stat>
        <Stat label="Tokens">{`${usage.estimated ? '≈' : ''}${number(tokensOf(usage))}`}</Stat>
        <Stat label="Cost">{cost(usage.costUsd, usage.estimated)}</Stat>
      </dl>
      <Alert error={error} />
    </header>
  );
}

/** A summary counts up to its last event. While the run works, the clock goes on from there. */
function Elapsed({ ms, since }: { ms: number; since?: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (since === undefined) return;
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, [since]);
  return duration(ms + Math.max(0, now - (since ?? now)));
}
