import {
  ArrowRight,
  BookOpen,
  FileDiff,
  FlaskConical,
  Gauge,
  Hand,
  Info,
  type LucideIcon,
  Pause,
  Play,
  Star,
  TriangleAlert,
  Undo2,
} from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { ShownEvent } from '../../../src/apps/studio/shapes.js';
import { duration, number, plural, sentence } from '../format.js';
import { Inline } from '../ui/inline.js';
import { Pill } from '../ui/marks.js';
import { inPageWords } from '../wording.js';
import { Pips, tally } from './checks.js';
import { gateSummary } from './gate.js';
import { Message, Reply } from './message.js';
import { roleStyle } from './roles.js';
import { placeOf } from './story.js';
import { ToolCall } from './tool.js';

export const tabs = ['proof', 'changes', 'work', 'checks', 'confidence', 'gate'] as const;
export type Tab = (typeof tabs)[number];
/** Shows a tab, and in it the event with this number. */
export type Open = (tab: Tab, seq?: number) => void;

interface Props {
  event: ShownEvent;
  /** Of a reply in flight. */
  text?: string;
  stalled: boolean;
  open: Open;
}

export const Entry = memo(function Entry({ event, text, stalled, open }: Props): ReactNode {
  const opens = (tab: Tab) => (): void => open(tab, event.seq);
  switch (event.type) {
    case 'run.started':
      return <Message speaker="You" note="the requirement" text={event.task.requirement} plain />;
    case 'step.started':
      return event.assistant && <Heading place={placeOf(event.key)} from={event.instructor} to={event.assistant} />;
    case 'ask.started':
      return <Message speaker={event.role} note={stalled ? 'cut off' : 'writing'} text={text ?? ''} live={!stalled} />;
    case 'ask':
      return <Reply event={event} />;
    case 'consult':
      return <Message speaker="You" note="feedback" text={event.result.feedback || 'Approved.'} plain />;
    case 'tool.started':
    case 'tool':
      return <ToolCall event={event} stalled={stalled} />;
    case 'revision':
      return <Note icon={FileDiff} onClick={opens('changes')} text={`Wrote ${event.paths.join(', ')}`} />;
    case 'check':
      return (
        <Note icon={FlaskConical} onClick={opens('checks')} text={tally(event.result.results)}>
          <Pips results={event.result.results} />
        </Note>
      );
    case 'candidate':
      return <Note icon={event.kept ? Star : Undo2} text={`${event.kept ? 'Kept' : 'Rejected'}: ${event.reason}`} />;
    case 'gate':
      return (
        <Note icon={Gauge} onClick={opens('gate')} warm={event.outcome !== 'let-through'} text={gateSummary(event)} />
      );
    case 'run.finished':
      return (
        <button type="button" className="ending" onClick={opens('proof')}>
          <Pill state={event.report.answer ? 'answered' : event.report.verdict} />
          {event.report.reason}
        </button>
      );
    default: {
      const remark = remarkOn(event);
      return remark && <Note icon={remark[0]} text={remark[1]} />;
    }
  }
});

function remarkOn(event: ShownEvent): [LucideIcon, string] | null {
  switch (event.type) {
    case 'lookup':
      return [
        BookOpen,
        `Looked up ${event.query.symbols.join(', ') || event.query.text}: ${plural(event.result.length, 'passage')}`,
      ];
    case 'consult.asked':
      return [Hand, event.question];
    case 'run.stopped':
      return event.stop.kind === 'paused' ? null : [Pause, `Stopped. ${inPageWords(event.stop.message)}`];
    case 'run.resumed':
      return [Play, 'Resumed'];
    case 'install':
      return [Info, `Packages: ${event.result.map(({ name, status }) => `${name} (${status})`).join(', ')}`];
    case 'ask.retried':
      return [TriangleAlert, `${event.message} Trying again in ${duration(event.waitMs)}.`];
    case 'reply.rejected':
      return [TriangleAlert, `The reply could not be used: ${event.problem}`];
    case 'test.withdrawn':
      return [Undo2, `The Tester withdrew “${event.title}”: ${event.reason}`];
    case 'context.fitted':
      return [Info, `The prompt was shortened to fit ${number(event.window)} tokens: ${event.reductions.join('; ')}`];
    case 'memory.compressed':
      return [Info, `The note “${event.note}” was compressed to ${plural(event.toChars, 'character')}`];
    case 'experience':
      return event.result && [BookOpen, 'Recalled an experience from an earlier run'];
    case 'draw':
      return [Info, event.result ? 'Drew an image' : 'No image could be drawn'];
    case 'notice':
      return [Info, inPageWords(event.message)];
    default:
      return null;
  }
}

function Heading({ place, from, to }: { place: string; from?: string; to: string }): ReactNode {
  const role = (title: string): ReactNode => (
    <span className="role" style={roleStyle(title)}>
      {title}
    </span>
  );
  return (
    <h3 className="turn">
      {sentence(place)}
      <small>
        {from && role(from)}
        {from && <ArrowRight aria-label="instructs" />}
        {role(to)}
      </small>
    </h3>
  );
}

function Note(props: {
  icon: LucideIcon;
  text: string;
  warm?: boolean;
  onClick?(): void;
  children?: ReactNode;
}): ReactNode {
  const Tag = props.onClick ? 'button' : 'p';
  return (
    <Tag className={props.warm ? 'note warm' : 'note'} onClick={props.onClick}>
      <props.icon />
      <span>
        <Inline text={props.text} />
      </span>
      {props.children}
    </Tag>
  );
}
