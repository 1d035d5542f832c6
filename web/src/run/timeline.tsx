import { Fragment, type ReactNode } from 'react';
import type { RunDetail } from '../../../src/apps/studio/shapes.js';
import { compact, duration } from '../format.js';
import { Mark, type Marked } from '../ui/marks.js';
import { Some } from '../ui/more.js';
import type { Moment } from './replay.js';
import type { StepNode } from './story.js';

interface Shared {
  running: boolean;
  /** Brings the dialogue to this event. */
  reveal(seq: number): void;
}

export function Timeline(props: { phases: RunDetail['phases']; moment: Moment; reveal: Shared['reveal'] }): ReactNode {
  const { story, summary } = props.moment;
  const shared = { running: summary.status === 'running', reveal: props.reveal };
  const keys = props.phases.flatMap((phase) => phase.steps.map(({ name }) => `${phase.name}/${name}`));
  const reached = summary.status === 'finished' ? keys.length : keys.findLastIndex((key) => story.steps.has(key));
  const passedOver = new Set(keys.slice(0, Math.max(0, reached)));
  return (
    <nav className="timeline" aria-label="Steps">
      {props.phases.map((phase) => {
        const steps = phase.steps.map(({ name }) => {
          const key = `${phase.name}/${name}`;
          const step = story.steps.get(key);
          return { name, step, isSkipped: step ? step.status === 'skipped' : passedOver.has(key) };
        });
        const skipped = steps.filter(({ isSkipped }) => isSkipped);
        return (
          <section key={phase.name}>
            <h2 className="eyebrow">{phase.name}</h2>
            {steps
              .filter(({ isSkipped }) => !isSkipped)
              .map(({ name, step }) =>
                step ? <Step key={name} step={step} {...shared} /> : <Ahead key={name} name={name} />,
              )}
            {skipped.length > 0 && (
              <p
                className="skipped"
                title={skipped.flatMap(({ name, step }) => (step ? `${name}: ${step.detail}` : [])).join('\n')}
              >
                Skipped: {skipped.map(({ name }) => name).join(', ')}
              </p>
            )}
          </section>
        );
      })}
    </nav>
  );
}

function Ahead({ name }: { name: string }): ReactNode {
  return (
    <div className="step idle">
      <Mark of="ahead" />
      <span className="name">{name}</span>
    </div>
  );
}

function Step({ step, ...shared }: { step: StepNode } & Shared): ReactNode {
  const { detail, tokens, ms } = step;
  const children = step.children.filter((child) => child.status !== 'skipped');
  const firsts = new Set(children.filter((child, index) => child.round !== children[index - 1]?.round));
  return (
    <>
      <button type="button" className="step" onClick={() => shared.reveal(step.seq)}>
        <Mark of={markOf(step, shared.running)} />
        <span className="name">{step.name}</span>
        <small>
          {tokens > 0 && `${compact(tokens)} tok · `}
          {duration(ms)}
        </small>
        {detail && (
          <span className="detail" title={detail}>
            {detail}
          </span>
        )}
      </button>
      {children.length > 0 && (
        <div className="inner">
          <Some of={children} step={30}>
            {(child) => (
              <Fragment key={child.key}>
                {firsts.has(child) && <h3>{child.round}</h3>}
                <Step step={child} {...shared} />
              </Fragment>
            )}
          </Some>
        </div>
      )}
    </>
  );
}

/** A round of checks is done whatever it found, but a tick beside "6 of 7 checks pass" would mislead. */
function markOf({ status, detail }: StepNode, running: boolean): Marked {
  if (status === 'open') return running ? 'running' : 'stopped';
  const [, passed, all] = /^(\d+) of (\d+) checks/.exec(detail) ?? [];
  return passed === all ? status : 'partly';
}
