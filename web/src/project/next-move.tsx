import { Hand, Pause, Play } from 'lucide-react';
import type { ReactNode, SubmitEvent } from 'react';
import type { Turn } from '../../../src/apps/studio/shapes.js';
import type { RunSummary } from '../../../src/core/result.js';
import { post } from '../api.js';
import { filledIn, useAction } from '../ui/action.js';
import { Field, KeyField, LimitFields } from '../ui/field.js';
import { Inline } from '../ui/inline.js';
import { useKept } from '../ui/kept.js';
import { submitOnCtrlEnter } from '../ui/keys.js';
import { Alert } from '../ui/states.js';
import { inPageWords } from '../wording.js';

/** What is typed and not sent stays in the conversation's draft, for the next pause or the next request. */
export function YourTurn({ turn, draft, renew }: { turn: Turn; draft: string; renew(): void }): ReactNode {
  const { run, stop } = turn.summary;
  const { question, dir } = turn.asked ?? {};
  const [text, keep] = useKept('draft', draft);
  const { busy, error, act } = useAction();
  const send = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = event.currentTarget;
    if (text.trim() === '') return;
    act(async () => {
      await filledIn(form);
      await post(`/runs/${run}/resume`, { feedback: text, attended: true });
      keep('');
      renew();
    });
  };
  const press = (action: string, body?: object) => (): void =>
    act(() => post(`/runs/${run}/${action}`, body).then(renew));
  return (
    <form className="your-turn" onSubmit={send}>
      <h2>
        <Hand /> Your turn
      </h2>
      <p>{question}</p>
      <Alert error={stop?.message === question ? null : stop} />
      <textarea
        aria-label="Feedback"
        rows={2}
        required
        placeholder="Your answer, or what should be different"
        value={text}
        readOnly={busy}
        onChange={(event) => keep(event.target.value)}
        onKeyDown={submitOnCtrlEnter}
      />
      <Alert error={error} />
      <KeyField variable={error?.keyVariable} />
      {stop?.choices && (
        <div className="answers">
          {stop.choices.map((feedback) => (
            <button
              key={feedback}
              type="button"
              disabled={busy}
              onClick={press('resume', { feedback, attended: true })}
            >
              Answer {feedback} is right
            </button>
          ))}
        </div>
      )}
      <footer>
        <button type="submit" className="primary" disabled={busy}>
          Send
        </button>
        <button type="button" disabled={busy} onClick={press('resume', { feedback: '', attended: true })}>
          {dir ? 'Approve as it is' : 'Go on without'}
        </button>
        <button type="button" className="plain" disabled={busy} onClick={press('stop')}>
          Cancel
        </button>
      </footer>
      {dir && (
        <small>
          Edits that you make in <code>{dir}</code> are kept.
        </small>
      )}
    </form>
  );
}

export function Resume({ summary: { run, stop }, renew }: { summary: RunSummary; renew(): void }): ReactNode {
  const { busy, error, act } = useAction();
  const keyVariable = error?.keyVariable ?? stop?.keyVariable;
  const resume = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = event.currentTarget;
    act(async () => {
      const { out, ...settings } = await filledIn(form);
      await post(`/runs/${run}/resume`, { out, settings, attended: true });
      renew();
    });
  };
  const hint = keyVariable ? 'Give a key that works, or choose another model.' : stop?.hint;
  return (
    <form className="your-turn stopped" onSubmit={resume}>
      <h2>
        <Pause /> Stopped
      </h2>
      <p>
        <Inline text={`${inPageWords(stop?.message ?? '')} ${inPageWords(hint ?? '')}`} />
      </p>
      <KeyField variable={keyVariable} />
      <details open={!keyVariable && stop?.kind !== 'interrupted' && stop?.kind !== 'crashed'}>
        <summary>Change the limits or the model</summary>
        <div className="fields">
          <LimitFields form={run} />
          <Field form={run} name="model" />
          <Field form={run} name="out" />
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
