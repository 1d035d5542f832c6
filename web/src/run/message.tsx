import { type ReactNode, useState } from 'react';
import { type Message as Prompted, textOf } from '../../../src/core/model.js';
import { useTexts } from '../api.js';
import { duration, plural } from '../format.js';
import { Dialog } from '../ui/dialog.js';
import { Markdown } from '../ui/markdown.js';
import { Pending } from '../ui/states.js';
import { Avatar, roleStyle } from './roles.js';
import type { EventOf } from './story.js';

interface Props {
  speaker: string;
  note: ReactNode;
  text: string;
  /** A person's own words, shown as typed. */
  plain?: boolean;
  live?: boolean;
}

export function Message({ speaker, note, text, plain, live }: Props): ReactNode {
  return (
    <article className={plain ? 'message own' : 'message'} aria-busy={live}>
      <Avatar of={speaker} />
      <header>
        <strong className="role" style={roleStyle(speaker)}>
          {speaker}
        </strong>
        <small>{note}</small>
      </header>
      <div className="said">{plain ? <Typed text={text} /> : <Markdown text={text} live={live} />}</div>
    </article>
  );
}

/** A person's words, letter for letter. An indented line or a fence is an example, whose columns matter. */
export function Typed({ text }: { text: string }): ReactNode {
  const stretches = [...text.split(/((?:^ {4}.*\n?)+|^```[\s\S]*?^```$)/m).entries()].filter(
    ([, one]) => one.trim() !== '',
  );
  return stretches.map(([place, stretch]) =>
    place % 2 === 0 ? (
      <p key={place} className="typed">
        {stretch.trim()}
      </p>
    ) : (
      <pre key={place} className="output">
        {(stretch.startsWith(' ') ? stretch.replace(/^ {4}/gm, '') : stretch).trimEnd()}
      </pre>
    ),
  );
}

const endings = { stop: '', early: '', length: ' · cut at the limit', refused: ' · refused' };

export function Reply({ event }: { event: EventOf<'ask'> }): ReactNode {
  const [open, setOpen] = useState(false);
  const { text, usage, finish } = event.result;
  const note = (
    <>
      {plural(usage.completionTokens, 'token')} · {duration(event.ms)}
      {endings[finish]}
      <button type="button" className="link" onClick={() => setOpen(true)}>
        Prompt
      </button>
    </>
  );
  return (
    <>
      <Message speaker={event.role} note={note} text={text} />
      {open && (
        <Dialog title={`What the ${event.role} was told`} close={() => setOpen(false)}>
          <p className="faint">
            {event.model} · temperature {event.temperature} · {plural(usage.promptTokens, 'token')}
          </p>
          <Prompt hash={event.messages} />
        </Dialog>
      )}
    </>
  );
}

function Prompt({ hash }: { hash: string }): ReactNode {
  const { data, error } = useTexts(hash);
  if (!data) return <Pending error={error} />;
  const messages: Prompted[] = JSON.parse(data[0] ?? '[]');
  return [...messages.entries()].map(([place, { role, content }]) => (
    <div key={place} className="prompt">
      <h3 className="eyebrow">{role}</h3>
      <pre className="output">{textOf({ content })}</pre>
    </div>
  ));
}
