import { Flame } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ShownEvent } from '../../../src/apps/studio/shapes.js';
import type { ConfidenceMap, Doubt } from '../../../src/confidence/lines.js';
import { readKey } from '../../../src/core/key.js';
import { useAnswer } from '../api.js';
import { HeatLegend, HeatMap, heatOf, tokenText } from '../code/heat.js';
import { percent } from '../format.js';
import { Empty, Pending } from '../ui/states.js';
import { Gates } from './gate.js';
import { only } from './story.js';

export function Confidence({ run, events }: { run: string; events: ShownEvent[] }): ReactNode {
  const { data, error } = useAnswer<ConfidenceMap>(`/runs/${run}/confidence`);
  const [chosen, choose] = useState<{ path: string; line?: number }>();
  if (!data) return <Pending error={error} />;
  const { files, measured, review } = data;
  const file = files.find(({ path }) => path === (chosen ?? review[0])?.path) ?? files[0];
  if (!file) {
    return (
      <Empty icon={Flame} title="No code to map">
        <p>Once a model has written code, this shows how sure it was of each token.</p>
      </Empty>
    );
  }
  if (!measured) {
    return (
      <Empty icon={Flame} title="Unmeasured">
        <p>No token probabilities were recorded for this code. That says nothing for it or against it.</p>
      </Empty>
    );
  }
  const places = file.lines.map(({ reply }) => readKey(reply ?? ''));
  const writers = new Set(places.map(({ retryOf, dialogue }) => retryOf ?? dialogue));
  const gates = only(events, 'gate').filter(({ key }) => writers.has(readKey(key).dialogue));
  return (
    <>
      <section className="doubts">
        <h3 className="eyebrow">Least sure lines</h3>
        {review.length === 0 && <p className="faint">None stands out. A model can be sure and still be wrong.</p>}
        {review.map((doubt) => (
          <button key={`${doubt.path}:${doubt.line}`} type="button" onClick={() => choose({ ...doubt })}>
            <DoubtLine doubt={doubt} named={files.length > 1} />
          </button>
        ))}
      </section>
      <div className="file">
        <header>
          {files.length > 1 ? (
            <select aria-label="File" value={file.path} onChange={(event) => choose({ path: event.target.value })}>
              {files.map(({ path }) => (
                <option key={path}>{path}</option>
              ))}
            </select>
          ) : (
            file.path
          )}
          <HeatLegend />
        </header>
        <HeatMap key={file.path} file={file} wanted={chosen} />
      </div>
      {gates.length > 0 && (
        <section className="group">
          <h3 className="eyebrow">At the gate</h3>
          <Gates gates={gates} events={events} />
        </section>
      )}
    </>
  );
}

function DoubtLine({ doubt, named }: { doubt: Doubt; named: boolean }): ReactNode {
  const { path, line, text, end, confidence, alternatives } = doubt;
  const start = doubt.start + text.slice(doubt.start, end).search(/\S|$/);
  const before = text.slice(0, start).trimStart();
  const [rival] = alternatives;
  return (
    <>
      <b>{percent(confidence)}</b>
      <small className="mono line">{named ? `${path}:${line}` : `line ${line}`}</small>
      <code className="line">
        {before.length > 30 ? `…${before.slice(-29)}` : before}
        <mark className={heatOf(confidence)}>{text.slice(start, end)}</mark>
        {text.slice(end)}
      </code>
      <small className="line">
        {rival && (
          <>
            nearly <code>{tokenText(rival.text)}</code>
          </>
        )}
      </small>
    </>
  );
}
