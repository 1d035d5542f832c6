import { Download, Share2, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunSummary } from '../../../src/core/result.js';
import { stateOf } from '../../../src/studio/shapes.js';
import { download, post, shared } from '../api.js';
import { cost, duration, headline, modelName, number, tokensOf } from '../format.js';
import { useAction } from '../ui/action.js';
import { Inline } from '../ui/inline.js';
import { Pill, Stat } from '../ui/marks.js';
import { Alert } from '../ui/states.js';

/** `summary` is of the moment shown; the buttons act on the run as it is `now`. */
export function Header({ summary, now }: { summary: RunSummary; now: RunSummary }): ReactNode {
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
        <Stat label="Time">{duration(summary.durationMs)}</Stat>
        <Stat label="Calls">{number(usage.calls)}</Stat>
        <Stat label="Tokens">{`${usage.estimated ? '≈' : ''}${number(tokensOf(usage))}`}</Stat>
        <Stat label="Cost">{cost(usage.costUsd, usage.estimated)}</Stat>
      </dl>
      <Alert error={error} />
    </header>
  );
}
