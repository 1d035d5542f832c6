import type { KeyboardEvent, ReactNode } from 'react';
import { number, sentence } from '../format.js';
import { Boundary } from '../ui/boundary.js';
import { useKeys } from '../ui/keys.js';
import { Checks } from './checks.js';
import { Confidence } from './confidence.js';
import type { Open, Tab } from './entry.js';
import { Files } from './files.js';
import { Gates } from './gate.js';
import type { Moment } from './replay.js';
import { only } from './story.js';
import { Verdict } from './verdict.js';

const tabs: Tab[] = ['confidence', 'gate', 'files', 'checks', 'verdict'];

/** Until a tab is chosen, it shows the code: as it is written, and with its confidence once it is delivered. `version` changes with the latest code. */
export function Inspector(props: { moment: Moment; version: number; tab?: Tab; seq?: number; open: Open }): ReactNode {
  const { moment, version, seq, open } = props;
  const { events, story, summary } = moment;
  const report = only(events, 'run.finished').at(-1)?.report;
  const [gates, rounds] = [only(events, 'gate'), only(events, 'check')];
  const measured = events.some((event) => event.type === 'ask' && event.result.tokens !== null);
  const tab = props.tab ?? (!report ? 'files' : measured ? 'confidence' : 'verdict');
  const counts: Partial<Record<Tab, number>> = {
    gate: gates.length,
    files: story.revisions.length,
    checks: rounds.length,
  };
  const originalsPath = only(events, 'run.started')[0]?.task.repo ? `/runs/${summary.run}/originals` : null;
  const choose = (chosen?: number): void => open(tab, chosen);
  useKeys(Object.fromEntries(tabs.map((name, index) => [index + 1, () => open(name)])));

  const byArrow = (event: KeyboardEvent<HTMLElement>): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const next = (tabs.indexOf(tab) + by + tabs.length) % tabs.length;
    open(tabs[next] ?? tab);
    (event.currentTarget.children[next] as HTMLElement).focus();
  };

  return (
    <section className="inspector">
      <div role="tablist" aria-label="Views of the run" onKeyDown={byArrow}>
        {tabs.map((name) => (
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
      <div key={tab} role="tabpanel" aria-label={sentence(tab)}>
        <Boundary>
          {tab === 'confidence' && <Confidence key={version} run={summary.run} events={events} />}
          {tab === 'gate' && <Gates gates={gates} events={events} seq={seq} />}
          {tab === 'files' && (
            <Files
              originalsPath={originalsPath}
              revisions={story.revisions}
              report={report}
              seq={seq}
              choose={choose}
            />
          )}
          {tab === 'checks' && <Checks rounds={rounds} report={report} seq={seq} choose={choose} />}
          {tab === 'verdict' && <Verdict report={report} run={summary.run} out={summary.out} />}
        </Boundary>
      </div>
    </section>
  );
}
