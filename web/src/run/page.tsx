import { type ReactNode, useCallback, useState } from 'react';
import { type Failure, shared } from '../api.js';
import { Alert, Pending } from '../ui/states.js';
import { Dialogue } from './dialogue.js';
import type { Open, Tab } from './entry.js';
import { Header } from './header.js';
import { Inspector } from './inspector.js';
import { type LiveRun, useLiveRun } from './live.js';
import { useReplay } from './replay.js';
import { Scrubber } from './scrubber.js';
import { Timeline } from './timeline.js';
import { Resume, Turn } from './turn.js';

export function RunPage({ id }: { id: string }): ReactNode {
  const { run, error } = useLiveRun(id);
  return run ? <Run run={run} error={error} /> : <Pending error={error} />;
}

function Run({ run, error }: { run: LiveRun; error?: Failure }): ReactNode {
  const [replay, moment] = useReplay(run);
  const [wanted, setWanted] = useState<{ seq: number }>();
  const [view, setView] = useState<{ tab?: Tab; seq?: number }>({});
  const open = useCallback<Open>((tab, seq) => setView({ tab, seq }), []);
  const version = run.events.findLastIndex(({ type }) => type === 'revision' || type === 'run.finished');
  return (
    <main className="run">
      <Alert error={error} />
      <Header
        summary={moment.summary}
        now={run.summary}
        lastAt={replay.time === null ? run.events.at(-1)?.at : undefined}
      />
      <Scrubber events={run.events} replay={replay} />
      <div className="panes">
        <Timeline phases={run.phases} moment={moment} reveal={(seq) => setWanted({ seq })} />
        <div className="talk">
          <Dialogue moment={moment} wanted={wanted} open={open} />
          {!shared && replay.time === null && <NextMove run={run} />}
        </div>
        <Inspector moment={moment} version={version} {...view} open={open} />
      </div>
    </main>
  );
}

/** What the run needs from a person, if anything. */
function NextMove({ run: { summary, events } }: { run: LiveRun }): ReactNode {
  const asked = events.findLast((event) => event.type === 'consult.asked');
  if (asked && summary.stop?.kind === 'paused')
    return <Turn key={asked.seq} run={summary.run} asked={asked} stop={summary.stop} />;
  return summary.stop && <Resume run={summary.run} stop={summary.stop} />;
}
