import { Maximize2, Minimize2, RotateCw } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { type Failure, post } from '../api.js';
import { Mark } from '../ui/marks.js';
import { Alert } from '../ui/states.js';

/** The turn's program, running in the sandbox. Its frame has an origin of its own, and can reach no other. */
export function RunningApp({ run, at }: { run: string; at: 'now' | 'run' }): ReactNode {
  const [state, setState] = useState<{ url?: string; error?: Failure }>({});
  const [starts, setStarts] = useState(0);
  const [wide, setWide] = useState(false);

  // biome-ignore lint/correctness/useExhaustiveDependencies: each press of Restart starts it anew.
  useEffect(() => {
    let left = false;
    setState({});
    const starting = post<{ id: string; path: string }>(`/runs/${run}/app?at=${at}`);
    starting.then(
      ({ id, path }) => left || setState({ url: `http://${id}.localhost:${location.port}${path}` }),
      (error: Failure) => left || setState({ error }),
    );
    return () => {
      left = true;
      // Where this fails, the studio has gone, and the app with it.
      starting.then(({ id }) => post(`/apps/${id}/stop`)).catch(() => {});
    };
  }, [run, at, starts]);

  const { url, error } = state;
  return (
    <section className={wide ? 'app wide' : 'app'} aria-label="The running app">
      <header>
        <Mark of={url ? 'done' : error ? 'fail' : 'running'} />
        <span className="line">
          {url ? 'Running in the sandbox' : error ? 'Not running' : 'Starting in the sandbox…'}
        </span>
        <span className="spacer" />
        <button
          type="button"
          className="icon"
          aria-label="Restart the app"
          title="Restart, with fresh data"
          onClick={() => setStarts(starts + 1)}
        >
          <RotateCw />
        </button>
        <button
          type="button"
          className="icon"
          aria-label={wide ? 'Shrink the app' : 'Enlarge the app'}
          onClick={() => setWide(!wide)}
        >
          {wide ? <Minimize2 /> : <Maximize2 />}
        </button>
      </header>
      <Alert error={error} />
      {url && (
        <iframe
          title="The app"
          src={url}
          sandbox="allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-pointer-lock"
        />
      )}
    </section>
  );
}
