import { Compass, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SWRConfig } from 'swr';
import { Link, Redirect, Route, Router, Switch, useLocation } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { shared } from './api.js';
import { CalibrationPage } from './measures/calibration.js';
import { EvaluationsPage } from './measures/evaluations.js';
import { ProjectPage } from './project/page.js';
import { NewRun } from './runs/new-run.js';
import { RunsPage } from './runs/page.js';
import { Boundary } from './ui/boundary.js';
import { Shortcuts, useKeys } from './ui/keys.js';
import { Empty } from './ui/states.js';
import { ThemeButton } from './ui/theme.js';
import { Toast } from './ui/toast.js';

const sections = { runs: 'Projects', calibration: 'Calibration', evaluations: 'Evaluations' };

export function App(): ReactNode {
  return (
    <SWRConfig value={{ revalidateOnFocus: false, errorRetryInterval: 2000 }}>
      <Router hook={useHashLocation}>{shared ? <SharedRun run={shared.run} /> : <Studio />}</Router>
    </SWRConfig>
  );
}

function SharedRun({ run }: { run: string }): ReactNode {
  return (
    <>
      <Bar>
        <span className="faint">A recorded run</span>
        <span className="spacer" />
      </Bar>
      <Boundary>
        <ProjectPage id={run} />
      </Boundary>
    </>
  );
}

function Studio(): ReactNode {
  const [location, navigate] = useLocation();
  const [composing, setComposing] = useState(false);
  const compose = (): void => setComposing(true);
  useKeys({ n: compose, r: () => navigate('/runs') });
  return (
    <>
      <Bar>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([name, title]) => (
            <Link key={name} href={`/${name}`} aria-current={location.startsWith(`/${name}`) ? 'page' : undefined}>
              {title}
            </Link>
          ))}
        </nav>
        <span className="spacer" />
        <button type="button" className="primary" onClick={compose}>
          <Plus /> New
        </button>
      </Bar>
      <Boundary key={location.replace(/^\/runs\/.*/, 'project')}>
        <Switch>
          <Route path="/">
            <Redirect to="/runs" replace />
          </Route>
          <Route path="/runs">
            <RunsPage compose={compose} />
          </Route>
          <Route path="/runs/:id">{({ id }) => <ProjectPage id={id} />}</Route>
          <Route path="/calibration" component={CalibrationPage} />
          <Route path="/evaluations/:id?">{({ id }) => <EvaluationsPage id={id} />}</Route>
          <Empty icon={Compass} title="There is no such page">
            <Link href="/runs">Go to the projects</Link>
          </Empty>
        </Switch>
      </Boundary>
      <Toast />
      {composing && <NewRun close={() => setComposing(false)} />}
    </>
  );
}

function Bar({ children }: { children: ReactNode }): ReactNode {
  return (
    <header className="bar">
      <span className="brand">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <rect x="1" y="16" width="11" height="6" rx="3" />
          <rect x="6.5" y="9" width="11" height="6" rx="3" />
          <rect x="12" y="2" width="11" height="6" rx="3" />
        </svg>
        Surefoot
      </span>
      {children}
      <Shortcuts />
      <ThemeButton />
    </header>
  );
}
