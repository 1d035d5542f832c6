import { ArrowUp } from 'lucide-react';
import type { ReactNode, SubmitEvent } from 'react';
import { StartingRuns } from '../runs/starting.js';
import { filledIn, settingsOf, useAction } from '../ui/action.js';
import { useAttachments } from '../ui/attachments.js';
import { Field, KeyField, LimitFields } from '../ui/field.js';
import { useKept } from '../ui/kept.js';
import { RequestBox } from '../ui/request-box.js';
import { Alert } from '../ui/states.js';

interface Props {
  /** Names the conversation, whose one draft serves a request and feedback alike. */
  draft: string;
  /** A turn is at work: the next can be typed, but not sent. */
  waits: boolean;
  send(request: object): Promise<void>;
}

/** The box for the next request. */
export function Composer({ draft, waits, send }: Props): ReactNode {
  const [text, keep] = useKept('draft', draft);
  const [optionsShown, showOptions] = useKept('place', `options:${draft}`);
  const attachments = useAttachments();
  const { busy, error, act } = useAction();
  const held = waits || busy || text.trim() === '';

  const submit = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    if (held) return;
    const form = event.currentTarget;
    const intent = event.nativeEvent.submitter?.id === 'ask' ? 'question' : 'change';
    act(async () => {
      const settings = settingsOf(await filledIn(form));
      const attach = await attachments.upload();
      await send({ text, attach, intent, settings });
      keep('');
      attachments.clear();
    });
  };

  return (
    <form className="composer" onSubmit={submit}>
      <Alert error={error} />
      <KeyField variable={error?.keyVariable} />
      {busy && <StartingRuns />}
      <div className="fields" hidden={!optionsShown}>
        <Field form={`next:${draft}`} name="model" placeholder="as before" />
        <LimitFields form={`next:${draft}`} />
        <Field form={`next:${draft}`} name="install" type="checkbox" />
      </div>
      <RequestBox
        aria-label="The next request"
        placeholder="What should change next?"
        rows={2}
        value={text}
        readOnly={busy}
        keep={keep}
        attachments={attachments}
      >
        <button
          type="button"
          className="plain"
          aria-expanded={Boolean(optionsShown)}
          onClick={() => showOptions(optionsShown ? '' : 'shown')}
        >
          Options
        </button>
        <span className="spacer" />
        <button
          type="submit"
          className="primary"
          disabled={held}
          title={waits ? 'Once this turn has ended' : 'Ctrl-Enter'}
        >
          <ArrowUp /> Send
        </button>
        <button type="submit" id="ask" disabled={held} title="Get an answer about the code, and change nothing">
          Ask
        </button>
      </RequestBox>
    </form>
  );
}
