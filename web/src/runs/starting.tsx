import type { ReactNode } from 'react';
import type { Starting } from '../../../src/apps/studio/shapes.js';
import { useAnswer } from '../api.js';
import { headline } from '../format.js';
import { Mark } from '../ui/marks.js';

/** Runs whose model is still being fetched or loaded, which may take minutes the first time. */
export function StartingRuns(): ReactNode {
  const { data = [] } = useAnswer<Starting[]>('/starting', 1000);
  return data.map(({ text, progress }) => (
    <p key={text} className="starting" role="status">
      <Mark of="running" />
      <span className="line">{headline(text)}</span>
      <span className="faint">
        {!progress ? 'Opening the model' : progress.type === 'notice' ? progress.message : progress.label}
      </span>
      {progress?.type === 'progress' && <progress value={progress.done} max={progress.total} />}
    </p>
  ));
}
