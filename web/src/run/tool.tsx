import { BookOpen, Eye, FilePen, type LucideIcon, Package, Search, SquareTerminal, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { duration } from '../format.js';
import { Mark } from '../ui/marks.js';
import { Fold } from '../ui/more.js';
import { Picture } from '../ui/picture.js';
import type { EventOf } from './story.js';

const icons = new Map<string, LucideIcon>([
  ['read', BookOpen],
  ['search', Search],
  ['edit', FilePen],
  ['write', FilePen],
  ['run', SquareTerminal],
  ['install', Package],
  ['browse', Eye],
]);

/** A role's call of a tool: one line, which opens on what the role was told. */
export function ToolCall({ event, stalled }: { event: EventOf<'tool' | 'tool.started'>; stalled: boolean }): ReactNode {
  const Icon = icons.get(event.name) ?? Wrench;
  const done = event.type === 'tool' ? event : undefined;
  const title = (
    <>
      <Icon />
      <b>{event.name}</b>
      <code className="line" title={event.subject}>
        {event.subject}
      </code>
      {done?.result.failed && <Mark of="fail" />}
      {done ? done.ms >= 1000 && <small>{duration(done.ms)}</small> : <Mark of={stalled ? 'stopped' : 'running'} />}
    </>
  );
  if (!done) return <p className="tool">{title}</p>;
  const { text, images } = done.result;
  return (
    <Fold className="tool" title={title} open={images.length > 0}>
      <pre className="output">{text}</pre>
      {images.map(({ hash }) => (
        <Picture key={hash} hash={hash} alt={`What the ${event.role} saw`} />
      ))}
    </Fold>
  );
}
