import { AppWindow, Download } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { useLocation } from 'wouter';
import type { Conversation } from '../../../src/apps/studio/shapes.js';
import { download, post, shared, useAnswer } from '../api.js';
import { compact, cost, nameOf, plural, tokensOf } from '../format.js';
import { RunPane } from '../run/page.js';
import { useAction } from '../ui/action.js';
import { useKept } from '../ui/kept.js';
import { Alert, Pending } from '../ui/states.js';
import { Composer } from './composer.js';
import { Resume, YourTurn } from './next-move.js';
import { RunningApp } from './running-app.js';
import { Turns } from './turns.js';

/** A project and its conversation. `id` is the turn that is shown in depth. */
export function ProjectPage({ id }: { id: string }): ReactNode {
  const { data, error, mutate } = useAnswer<Conversation>(`/runs/${id}/conversation`, shared ? 0 : 2000);
  const [, navigate] = useLocation();
  const renew = useCallback(() => void mutate(), [mutate]);
  const chosen = data?.turns.find(({ summary }) => summary.run.startsWith(id));
  const name = data?.turns[0]?.summary.run ?? '';
  const [appShown, showApp] = useKept('place', `app:${name}`);
  const [draft, keepDraft] = useKept('draft', name);
  // While a turn is at work, the app is that of the last one to end.
  const ended = data?.turns.findLast(({ summary }) => summary.status === 'finished')?.summary.run;
  const shownRun = chosen?.summary.status === 'finished' ? chosen.summary.run : ended;
  // An answer changes nothing, so the app goes on running.
  const upToShown = data?.turns.slice(0, data.turns.findIndex(({ summary }) => summary.run === shownRun) + 1);
  const appRun = shared ? undefined : (upToShown?.findLast(({ files }) => files > 0)?.summary.run ?? shownRun);
  const hasApp = useAnswer<{ runs: boolean }>(appRun ? `/runs/${appRun}/app` : null).data?.runs && appRun;
  if (!data || !chosen) return <Pending error={error} />;

  const { turns } = data;
  const { run } = chosen.summary;
  const last = turns.at(-1) ?? chosen;
  const atWork = last.summary.status === 'running' || last.asked !== undefined;
  const halted = shared ? undefined : [chosen, last].find(({ summary }) => summary.stop);
  const next = async (request: object): Promise<void> => {
    const started = await post('/runs', { ...request, after: ended, attended: true });
    await mutate();
    navigate(`/runs/${started.run}`);
  };
  const goesOn = !shared && data.continues && ended !== undefined;
  const shownApp = appShown && hasApp;
  // At the conversation's end, the app and the download are the project as it stands. An earlier turn has its own.
  const isEarlier = chosen.summary.status === 'finished' && run !== ended;
  const isPresent = !isEarlier && ended !== undefined && turns.some(({ can, leftOut }) => can.download && !leftOut);
  const at = isPresent ? 'now' : 'run';
  const which = isEarlier ? `turn ${turns.indexOf(chosen) + 1}` : undefined;
  const archive = !shared && (isPresent || chosen.can.download) && `/runs/${appRun}/archive?at=${at}`;
  const undone = turns.filter(({ summary }) => summary.undone).length;

  return (
    <main className="project">
      <title>{`${nameOf(data.folder)} · Surefoot`}</title>
      <Head conversation={data} archive={archive} which={which}>
        {hasApp && (
          <button type="button" onClick={() => showApp(shownApp ? '' : 'shown')}>
            <AppWindow /> {shownApp ? 'Close the app' : `Run ${which ?? 'the app'}`}
          </button>
        )}
      </Head>
      <Alert error={error} />
      <div className={shownApp ? 'panes with-app' : 'panes'}>
        <section className="talk" aria-label="Conversation">
          <Turns
            turns={turns}
            chosen={run}
            renew={renew}
            propose={(text) => keepDraft(draft.includes(text) ? draft : `${text}\n\n${draft}`.trim())}
          />
          {halted?.asked && <YourTurn turn={halted} draft={name} renew={renew} />}
          {halted && !halted.asked && <Resume key={halted.summary.run} summary={halted.summary} renew={renew} />}
          {goesOn && !halted?.asked && <Composer draft={name} waits={atWork} send={next} />}
        </section>
        <RunPane key={run} id={run} onProgress={renew} answer={goesOn && !atWork ? next : undefined} />
        {shownApp && <RunningApp key={`app ${shownApp} ${at} ${undone}`} run={shownApp} at={at} />}
      </div>
    </main>
  );
}

interface HeadProps {
  conversation: Conversation;
  /** Where the download is, if there is one. */
  archive: string | false;
  /** Names the turn, if it is an earlier one. */
  which?: string;
  children: ReactNode;
}

function Head({ conversation, archive, which, children }: HeadProps): ReactNode {
  const { busy, error, act } = useAction();
  const usages = conversation.turns.map(({ summary }) => summary.usage);
  const tokens = usages.reduce((sum, usage) => sum + tokensOf(usage), 0);
  const dollars = usages.reduce((sum, { costUsd }) => sum + (costUsd ?? Number.NaN), 0);
  const estimated = usages.some((usage) => usage.estimated);
  const name = nameOf(conversation.folder);
  return (
    <header className="project-head">
      <h1>{name}</h1>
      <p>
        {!shared && (
          <>
            <span className="mono">{conversation.folder}</span>
            <span>
              {plural(usages.length, 'turn')} · {compact(tokens)} tokens
              {!Number.isNaN(dollars) && ` · ${cost(dollars, estimated)}`}
            </span>
          </>
        )}
      </p>
      <div className="actions">
        {children}
        {archive && (
          <button
            type="button"
            disabled={busy}
            title={`The whole project, as ${which ? 'that turn left it' : 'it is now'}`}
            onClick={() => act(() => download(archive, `${name}.zip`))}
          >
            <Download /> Download {which}
          </button>
        )}
      </div>
      <Alert error={error} />
    </header>
  );
}
