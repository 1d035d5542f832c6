import { Hand, Pause, Play } from 'lucide-react';
import type { ReactNode, SubmitEvent } from 'react';
import type { Stop } from '../../../src/core/result.js';
import { post } from '../api.js';
import { filledIn, useAction } from '../ui/action.js';
import { Field, LimitFields } from '../ui/field.js';
import { Inline } from '../ui/inline.js';
import { submitOnCtrlEnter } from '../ui/keys.js';
import { Alert } from '../ui/states.js';
import type { EventOf } from './story.js';

export function Turn({ run, asked, stop }: { run: string; asked: EventOf<'consult.asked'>; stop: Stop }): ReactNode {
  const { busy, error, act } = useAction();
  const answer = (feedback: string): void => act(() => post(`/runs/${run}/resume`, { feedback }));
  const send = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const { feedback } = filledIn(event.currentTarget);
    if (feedback) answer(feedback);
  };
  return (
    <form className="your-turn" onSubmit={send}>
      <h2>
        <Hand /> Your turn
      </h2>
      <p>{asked.question}</p>
      <Alert error={stop.message === asked.question ? null : stop} />
      <textarea
        name="feedback"
        aria-label="Feedback"
        rows={3}
        required
        placeholder="What should be different?"
        onKeyDown={submitOnCtrlEnter}
      />
      {asked.dir && (
        <small>
          Edits that you make in <code>{asked.dir}</code> are kept.
        </small>
      )}
      <Alert error={error} />
      <footer>
        <button type="button" disabled={busy} onClick={() => answer('')}>
          Approve as it is
        </button>
        <button type="submit" className="primary" disabled={busy}>
          Send feedback
        </button>
      </footer>
    </form>
  );
}

export function Resume({ run, stop }: { run: string; stop: Stop }): ReactNode {
  const { busy, error, act } = useAction();
  const resume = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const { out, ...settings } = filledIn(event.currentTarget);
    act(() => post(`/runs/${run}/resume`, { out, settings }));
  };
  return (
    <form className="your-turn stopped" onSubmit={resume}>
      <h2>
        <Pause /> Stopped
      </h2>
      <p>
        {stop.message} <Inline text={stop.hint ?? ''} />
      </p>
      <details open={stop.kind === 'budget'}>
        <summary>Change the limits or the model</summary>
        <div className="fields">
          <LimitFields />
          <Field label="Model" name="model" />
          <Field label="Output folder" name="out" />
        </div>
      </details>
      <Alert error={error} />
      <footer>
        <button type="submit" className="primary" disabled={busy}>
          <Play /> {busy ? 'Resuming…' : 'Resume'}
        </button>
      </footer>
    </form>
  );
}
