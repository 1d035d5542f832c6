import type { ReactNode, SubmitEvent } from 'react';
import { useLocation } from 'wouter';
import type { Choices } from '../../../src/apps/studio/shapes.js';
import { post, useAnswer } from '../api.js';
import { filledIn, settingsOf, useAction } from '../ui/action.js';
import { useAttachments } from '../ui/attachments.js';
import { Dialog } from '../ui/dialog.js';
import { Field, KeyField, LimitFields } from '../ui/field.js';
import { useKept } from '../ui/kept.js';
import { RequestBox } from '../ui/request-box.js';
import { Alert } from '../ui/states.js';
import { StartingRuns } from './starting.js';

const example = `main.py prints how many days are left until a date.

    $ python main.py 2030-01-01 2030-01-31
    30 days`;

export function NewRun({ close }: { close(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [kind, setKind] = useKept('place', 'new:kind');
  const [text, keep] = useKept('draft', 'new');
  const [, keepOut] = useKept('place', 'build:out');
  const attachments = useAttachments();
  const { data: choices, error: unread } = useAnswer<Choices>('/choices');
  const { busy, error, act } = useAction();
  const changing = kind === 'change';
  const form = changing ? 'change' : 'build';

  const start = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const fields = event.currentTarget;
    act(async () => {
      const { repo = '', out, ...given } = await filledIn(fields);
      const attach = await attachments.upload();
      const { run } = await post('/runs', {
        text,
        repo: changing ? repo : undefined,
        out,
        attach,
        attended: true,
        settings: settingsOf(given),
      });
      keep('');
      keepOut('');
      close();
      navigate(`/runs/${run}`);
    });
  };

  return (
    <Dialog title="Start something new" close={close}>
      <form onSubmit={start}>
        <div className="chips">
          <button type="button" aria-pressed={!changing} onClick={() => setKind('')}>
            Build something new
          </button>
          <button type="button" aria-pressed={changing} onClick={() => setKind('change')}>
            Change a project
          </button>
        </div>
        <div className="field">
          <label htmlFor="request">{changing ? 'What should change?' : 'What should be built?'}</label>
          <RequestBox
            id="request"
            rows={6}
            required
            placeholder={changing ? 'Add a --json flag to the report command.' : example}
            value={text}
            readOnly={busy}
            keep={keep}
            attachments={attachments}
          >
            <span className="spacer" />
            <small>An example with its output becomes a check.</small>
          </RequestBox>
        </div>
        <div className="fields">
          {changing ? (
            <Field key={`repo ${choices?.folder}`} form={form} name="repo" required defaultValue={choices?.folder} />
          ) : (
            <Field key="out" form={form} name="out" placeholder="a new one, where the studio was started" />
          )}
          <Field form="new" name="model" placeholder={choices && (choices.model ?? 'the default local model')} />
          <Field key={`chain ${form}`} form={form} name="chain" list="chains" placeholder="the default" />
          <datalist id="chains">
            {choices?.fitting[form].map(({ name, description }) => (
              <option key={name} value={name} label={description} />
            ))}
          </datalist>
        </div>
        <details>
          <summary>Limits and checks</summary>
          <div className="fields" key={form}>
            <LimitFields form="new" />
            <Field form={form} name="testCmd" />
            <Field form={form} name="language" />
            <Field form="new" name="seed" inputMode="numeric" />
          </div>
        </details>
        <Alert error={error ?? unread} />
        <KeyField variable={error?.keyVariable} />
        {choices?.notices.map((message) => (
          <Alert key={message} error={{ message }} />
        ))}
        {busy && <StartingRuns />}
        <footer>
          <Field form="new" type="checkbox" name="interactive" />
          <Field form="new" type="checkbox" name="install" />
          <span className="spacer" />
          <button type="submit" className="primary" disabled={busy}>
            {busy ? 'Starting…' : 'Start'}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
