import { type ReactNode, type SubmitEvent, useState } from 'react';
import { useLocation } from 'wouter';
import type { Choices } from '../../../src/apps/studio/shapes.js';
import { post, useAnswer } from '../api.js';
import { filledIn, useAction } from '../ui/action.js';
import { Dialog } from '../ui/dialog.js';
import { Field, LimitFields } from '../ui/field.js';
import { submitOnCtrlEnter } from '../ui/keys.js';
import { Alert } from '../ui/states.js';
import { StartingRuns } from './starting.js';

const example = `main.py prints how many days are left until a date.

    $ python main.py 2030-01-01 2030-01-31
    30 days`;

export function NewRun({ close }: { close(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [changing, setChanging] = useState(false);
  const choices = useAnswer<Choices>('/choices');
  const { busy, error, act } = useAction();

  const start = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const { text = '', repo, out, install, interactive, ...given } = filledIn(event.currentTarget);
    const settings = { ...given, ...(install && { install: true }), ...(interactive && { interactive: true }) };
    act(async () => {
      const { run } = await post('/runs', { text, repo: changing ? (repo ?? '') : undefined, out, settings });
      sessionStorage.removeItem('draft');
      close();
      navigate(`/runs/${run}`);
    });
  };

  return (
    <Dialog title="New run" close={close}>
      <form onSubmit={start}>
        <div className="chips">
          <button type="button" aria-pressed={!changing} onClick={() => setChanging(false)}>
            Build something new
          </button>
          <button type="button" aria-pressed={changing} onClick={() => setChanging(true)}>
            Change a project
          </button>
        </div>
        <label className="field">
          <span>{changing ? 'What should change?' : 'What should be built?'}</span>
          <textarea
            name="text"
            rows={7}
            required
            placeholder={changing ? 'Add a --json flag to the report command.' : example}
            defaultValue={sessionStorage.getItem('draft') ?? ''}
            onChange={(event) => sessionStorage.setItem('draft', event.target.value)}
            onKeyDown={submitOnCtrlEnter}
          />
          <small>An example with its output becomes a check that the result has to pass.</small>
        </label>
        <div className="fields">
          {changing ? (
            <Field
              key={choices.data?.folder}
              label="Project folder"
              name="repo"
              required
              defaultValue={choices.data?.folder}
            />
          ) : (
            <Field key="out" label="Output folder" name="out" placeholder="a new one" />
          )}
          <Field label="Model" name="model" placeholder={choices.data?.model ?? 'the default local model'} />
          <Field label="Chain" name="chain" list="chains" placeholder="the default" />
          <datalist id="chains">
            {choices.data?.chains.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </div>
        <details>
          <summary>Limits and checks</summary>
          <div className="fields">
            <LimitFields />
            <Field label="Your test command" name="testCmd" />
            <Field label="Language" name="language" />
            <Field label="Seed" name="seed" inputMode="numeric" />
          </div>
        </details>
        <Alert error={error ?? choices.error} />
        {choices.data?.notices.map((message) => (
          <Alert key={message} error={{ message }} />
        ))}
        {busy && <StartingRuns />}
        <footer>
          <Field type="checkbox" label="Pause for my feedback" name="interactive" />
          <Field type="checkbox" label="May install packages" name="install" />
          <button type="submit" className="primary" disabled={busy}>
            {busy ? 'Starting…' : 'Start'}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
