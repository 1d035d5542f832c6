import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { calibrationChart } from '../../../src/apps/eval/html/calibration-chart.js';
import type { Calibration } from '../../../src/apps/studio/shapes.js';
import { useAnswer } from '../api.js';
import { exact, modelName, number, percent, plural, sentence } from '../format.js';
import { Stat } from '../ui/marks.js';
import { Fold, Some } from '../ui/more.js';
import { Alert, Empty, Pending } from '../ui/states.js';

const labelNames = { 'next-subtask': 'the next subtask', 'hidden-checks': 'hidden checks' };

export function CalibrationPage(): ReactNode {
  const { data, error } = useAnswer<Calibration[]>('/calibration');
  if (!data) return <Pending error={error} />;
  const [used, others] = [data.filter(({ inUse }) => inUse), data.filter(({ inUse }) => !inUse)];
  const cards = (profiles: Calibration[]): ReactNode => (
    <Some of={[...profiles.entries()]} step={12}>
      {([place, profile]) => <ProfileCard key={place} profile={profile} />}
    </Some>
  );
  return (
    <main className="page">
      <title>Calibration · Surefoot</title>
      <header>
        <h1>Calibration</h1>
        <p>How well a reply’s uncertainty tells wrong from correct, and where the gate draws its line.</p>
      </header>
      {cards(used)}
      {others.length > 0 && (
        <Fold
          className="others"
          open={used.length === 0}
          title={`${plural(others.length, 'profile')} that the gate does not use by default`}
        >
          {cards(others)}
        </Fold>
      )}
      {data.length === 0 && (
        <div className="card">
          <Empty icon={Gauge} title="Nothing is calibrated yet">
            <p>
              The gate uses its default threshold. After some runs, <code>surefoot calibrate</code> sets one for each
              subtask from the replies in the journal.
            </p>
          </Empty>
        </div>
      )}
    </main>
  );
}

function ProfileCard({ profile }: { profile: Calibration }): ReactNode {
  const { auroc, lengthAuroc, recall } = profile;
  const noLead = auroc !== null && lengthAuroc !== null && auroc <= lengthAuroc && profile.estimator !== 'length';
  return (
    <section className="card profile">
      <header>
        <div>
          <h2>
            {sentence(profile.subtask)} <span className="pill quiet">{profile.estimator}</span>
            {profile.shipped && <span className="pill quiet">shipped</span>}
          </h2>
          <small>
            {modelName(profile.model)} · {profile.chain} chain · labelled by {labelNames[profile.labels]}
          </small>
        </div>
        <dl className="stats">
          <Stat label="Threshold">{exact(profile.threshold)}</Stat>
          <Stat label="Replies">{number(profile.n)}</Stat>
          <Stat label="AUROC">{auroc?.toFixed(2) ?? 'none'}</Stat>
          <Stat label="By length">{lengthAuroc?.toFixed(2) ?? 'none'}</Stat>
          <Stat label="Recall">{recall === null ? 'none' : percent(recall)}</Stat>
          <Stat label="Triggers">{percent(profile.triggerRate)}</Stat>
        </dl>
      </header>
      <Alert
        error={
          profile.calibrated
            ? null
            : { message: 'Too few replies were correct.', hint: 'The threshold is the default.' }
        }
      />
      <Alert error={noLead ? { message: 'This estimator does no better than the length of the reply.' } : null} />
      {/* biome-ignore lint/security/noDangerouslySetInnerHtml: the chart's own template has escaped all text. */}
      <div className="plots" dangerouslySetInnerHTML={{ __html: calibrationChart(profile) }} />
    </section>
  );
}
