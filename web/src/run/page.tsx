import { Share2 } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useState } from 'react';
import type { RunSummary } from '../../../src/core/result.js';
import { download, shared } from '../api.js';
import { compact, cost, duration, modelName, number, plural, sentence, tokensOf } from '../format.js';
import { useAction } from '../ui/action.js';
import { Boundary } from '../ui/boundary.js';
import { useKept } from '../ui/kept.js';
import { useKeys } from '../ui/keys.js';
import { Alert, Pending } from '../ui/states.js';
import { Checks } from './checks.js';
import { Confidence } from './confidence.js';
import { Dialogue } from './dialogue.js';
import { type Open, type Tab, tabs } from './entry.js';
import { Files } from './files.js';
import { Gates } from './gate.js';
import { type LiveRun, useLiveRun } from './live.js';
import { type Answer, Proof } from './proof.js';
import { type Moment, useReplay } from './replay.js';
import { Scrubber } from './scrubber.js';
import { only } from './story.js';
import { Timeline } from './timeline.js';

interface Props {
  id: string;
  /** Hears the run's progress, so that the conversation beside it is never behind. */
  onProgress(): void;
  /** Absent where no request can follow. */
  answer?: Answer;
}

/** One turn in depth. */
export function RunPane({ id, ...props }: Props): ReactNode {
  const { run, error } = useLiveRun(id);
  return <section className="inspector">{run ? <Run run={run} {...props} /> : <Pending error={error} />}</section>;
}

/** Until a tab is chosen, it shows the work as it happens, and then the proof. */
function Run({ run, onProgress, answer }: Omit<Props, 'id'> & { run: LiveRun }): ReactNode {
  const [replay, moment] = useReplay(run);
  const { events, story, summary } = moment;
  const [kept, keep] = useKept('place', `tab:${summary.run}`);
  const [seq, setSeq] = useState<number>();
  const open = useCallback<Open>(
    (tab, chosen) => {
      keep(tab);
      setSeq(chosen);
    },
    [keep],
  );
  const report = only(events, 'run.finished').at(-1)?.report;
  const [gates, rounds] = [only(events, 'gate'), only(events, 'check')];
  const offered = tabs.filter((name) => name !== 'gate' || run.events.some(({ type }) => type === 'gate'));
  const tab = offered.find((name) => name === kept) ?? (report && !report.answer ? 'proof' : 'work');
  const counts: Partial<Record<Tab, number>> = {
    changes: Object.keys(report?.snapshot ?? {}).length,
    gate: gates.length,
  };
  const version = run.events.findLastIndex(({ type }) => type === 'revision' || type === 'run.finished');
  const originalsPath = only(events, 'run.started')[0]?.task.repo ? `/runs/${summary.run}/originals` : null;
  const choose = (chosen?: number): void => open(tab, chosen);
  useKeys(Object.fromEntries(offered.map((name, index) => [index + 1, () => open(name)])));
  const stage = `${run.summary.status} ${run.events.findLast(({ type }) => type === 'consult.asked')?.seq}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is told of each new stage.
  useEffect(onProgress, [stage]);

  const byArrow = (event: KeyboardEvent<HTMLElement>): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const next = (offered.indexOf(tab) + by + offered.length) % offered.length;
    open(offered[next] ?? tab);
    (event.currentTarget.children[next] as HTMLElement).focus();
  };

  return (
    <>
      <div role="tablist" aria-label="Views of the turn" onKeyDown={byArrow}>
        {offered.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === tab}
            tabIndex={name === tab ? 0 : -1}
            onClick={() => open(name)}
          >
            {sentence(name)}
            {Boolean(counts[name]) && <span>{number(counts[name] ?? 0)}</span>}
          </button>
        ))}
      </div>
      <div key={tab} role="tabpanel" aria-label={sentence(tab)} className={tab === 'work' ? 'work' : undefined}>
        <Boundary>
          {tab === 'proof' && <Proof report={report} out={summary.out} answer={answer} />}
          {tab === 'changes' && (
            <Files
              originalsPath={originalsPath}
              revisions={story.revisions}
              report={report}
              seq={seq}
              choose={choose}
            />
          )}
          {tab === 'work' && <Work phases={run.phases} moment={moment} open={open} />}
          {tab === 'checks' && <Checks rounds={rounds} report={report} seq={seq} choose={choose} />}
          {tab === 'confidence' && <Confidence key={version} run={summary.run} events={events} />}
          {tab === 'gate' && <Gates gates={gates} events={events} seq={seq} />}
        </Boundary>
      </div>
      <footer>
        {(tab === 'work' || replay.time !== null) && <Scrubber events={run.events} replay={replay} />}
        <Facts summary={summary} since={replay.time === null && !shared ? run.events.at(-1)?.at : undefined} />
      </footer>
    </>
  );
}

function Work({ phases, moment, open }: Pick<LiveRun, 'phases'> & { moment: Moment; open: Open }): ReactNode {
  const [wanted, setWanted] = useState<{ seq: number }>();
  return (
    <>
      <Timeline phases={phases} moment={moment} reveal={(seq) => setWanted({ seq })} />
      <Dialogue moment={moment} wanted={wanted} open={open} />
    </>
  );
}

function Facts({ summary, since }: { summary: RunSummary; since?: number }): ReactNode {
  const { run, chain, model, usage, status } = summary;
  const { busy, error, act } = useAction();
  return (
    <div className="facts">
      <span>
        <span className="mono">{run}</span> · {chain} · {modelName(model)}
      </span>
      <span>
        <Elapsed ms={summary.durationMs} since={status === 'running' ? since : undefined} /> ·{' '}
        {plural(usage.calls, 'call')} · {usage.estimated && '≈'}
        {compact(tokensOf(usage))} tokens ·{' '}
        {usage.costUsd === null ? 'cost unknown' : cost(usage.costUsd, usage.estimated)}
      </span>
      {!shared && (
        <button
          type="button"
          className="link"
          disabled={busy}
          title="One HTML file with this turn's prompts, replies and code"
          onClick={() => act(() => download(`/runs/${run}/page`, `${run}.html`))}
        >
          <Share2 /> Save as page
        </button>
      )}
      <Alert error={error} />
    </div>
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
