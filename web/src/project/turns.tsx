import { Check, FolderInput, Paperclip, RotateCw, Square, Undo2 } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Link } from 'wouter';
import { stateOf, type Turn } from '../../../src/apps/studio/shapes.js';
import { post, shared } from '../api.js';
import { ago, plural } from '../format.js';
import { Typed } from '../run/message.js';
import { useAction } from '../ui/action.js';
import { Inline } from '../ui/inline.js';
import { Markdown } from '../ui/markdown.js';
import { type Marked, Pill } from '../ui/marks.js';
import { Alert } from '../ui/states.js';
import { inPageWords } from '../wording.js';

interface Props {
  turns: Turn[];
  chosen: string;
  renew(): void;
  /** Puts words into the box for the next request. */
  propose(text: string): void;
}

export function Turns({ turns, chosen, renew, propose }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a turn comes into view when it is chosen.
  useLayoutEffect(() => {
    const [holder, turn] = [list.current, list.current?.querySelector<HTMLElement>('[aria-current]')];
    if (!holder || !turn) return;
    // It stays in view as it grows, and as the column narrows beside the running app.
    const sizes = new ResizeObserver(() => {
      const end = turn.offsetTop + turn.offsetHeight + 16 - holder.clientHeight;
      holder.scrollTop = Math.max(end, Math.min(holder.scrollTop, turn.offsetTop - 16));
    });
    sizes.observe(turn);
    return () => sizes.disconnect();
  }, [chosen]);
  return (
    <ol className="turns" ref={list}>
      {turns.map((turn, index) => (
        <li
          key={turn.summary.run}
          aria-current={turn.summary.run === chosen || undefined}
          className={turn.summary.undone && 'undone'}
        >
          <Request turn={turn} />
          <Outcome
            turn={turn}
            number={index + 1}
            renew={renew}
            again={turn.leftOut && turn === turns.at(-1) ? () => propose(turn.summary.requirement) : undefined}
          />
        </li>
      ))}
    </ol>
  );
}

function Request({ turn: { summary, attachments, feedback } }: { turn: Turn }): ReactNode {
  return [...[summary.requirement, ...feedback].entries()].map(([place, text]) => (
    <div key={place} className="request">
      <Typed text={text} />
      {place === 0 &&
        attachments.map((name) => (
          <span key={name} className="attached">
            <Paperclip /> {name}
          </span>
        ))}
    </div>
  ));
}

function shownState({ summary, answer }: Turn): Marked {
  if (summary.undone) return 'undone';
  if (shared && summary.status !== 'finished') return 'unfinished';
  return answer ? 'answered' : stateOf(summary);
}

function Outcome(props: { turn: Turn; number: number; renew(): void; again?(): void }): ReactNode {
  const { turn, number, renew, again } = props;
  const { summary, reason, answer, account = answer, doing, files, can } = turn;
  const { run, status } = summary;
  const { busy, error, act } = useAction();
  const [done, setDone] = useState<string>();
  const press = (action: string) => (): void =>
    act(async () => {
      setDone((await post<{ message?: string }>(`/runs/${run}/${action}`)).message);
      renew();
    });
  const state = shownState(turn);
  const heading = (
    <>
      <Pill state={state} />
      <small title={summary.startedAt}>
        {!shared && `Turn ${number} · `}
        {files > 0 && `${plural(files, 'file')} · `}
        {ago(summary.startedAt)}
      </small>
    </>
  );
  return (
    <div className="outcome">
      {shared ? <header>{heading}</header> : <Link href={`/runs/${run}`}>{heading}</Link>}
      {state === 'unfinished' && <p>This page was saved before the end of the run.</p>}
      {account && (
        <div className={answer ? undefined : 'account'}>
          <Markdown text={account} />
        </div>
      )}
      {reason && !answer && summary.verdict !== 'passed' && (
        <p className="reason">
          <Inline text={inPageWords(reason)} />
        </p>
      )}
      {status === 'running' && doing && <p className="line faint">{doing}</p>}
      {turn.leftOut && <p className="faint">The project stays as it was.</p>}
      {!shared && (status === 'running' || can.apply || can.undo || again) && (
        <footer>
          {status === 'running' && (
            <button type="button" disabled={busy} onClick={press('stop')}>
              <Square /> Stop
            </button>
          )}
          {can.apply && (
            <button type="button" disabled={busy} title="Write it into the project’s folder" onClick={press('apply')}>
              <FolderInput /> Apply
            </button>
          )}
          {again && (
            <button type="button" title="Put this request into the box" onClick={again}>
              <RotateCw /> Ask again
            </button>
          )}
          {can.undo && (
            <button type="button" disabled={busy} title="Take this turn’s change back" onClick={press('undo')}>
              <Undo2 /> Undo
            </button>
          )}
        </footer>
      )}
      {done && (
        <p className="done" role="status">
          <Check /> {done}
        </p>
      )}
      <Alert error={error} />
    </div>
  );
}
