import { SurefootError } from '../../core/error.js';
import type { RunResult } from '../../core/result.js';
import type { Host } from '../../run/host.js';
import type { RunOptions } from '../../run/start/options.js';
import { queueOptions } from '../worker/options.js';
import type { Starting } from './shapes.js';

/** Every run that the studio starts or resumes goes through here. */
export interface Launcher {
  /** Gives the run's id once it is in the journal; the run goes on. It throws where nothing was started. */
  launch(text: string, start: (options: RunOptions) => Promise<RunResult>): Promise<string>;
  starting(): Starting[];
  /** Stops the runs that are at work in this process, resumably. */
  close(): Promise<void>;
}

export function createLauncher(host: Host): Launcher {
  const closing = new AbortController();
  const starting = new Set<Starting>();
  const working = new Set<Promise<unknown>>();

  function launch(text: string, start: (options: RunOptions) => Promise<RunResult>): Promise<string> {
    const entry: Starting = { text: text.slice(0, 400), progress: null };
    starting.add(entry);
    return new Promise<string>((resolve, reject) => {
      const onEvent: RunOptions['onEvent'] = (event) => {
        if (event.type === 'progress' || event.type === 'notice') entry.progress = event;
        host.onEvent?.(event);
      };
      const work = start({
        ...host,
        ...queueOptions(host.env),
        signal: closing.signal,
        onEvent,
        onStart: resolve,
      })
        .then(({ run }) => resolve(run), reject)
        .finally(() => working.delete(work));
      working.add(work);
    }).finally(() => starting.delete(entry));
  }

  return {
    launch,
    starting: () => [...starting],
    async close() {
      closing.abort(new SurefootError('interrupted', 'The studio was closed.'));
      await Promise.all(working);
    },
  };
}
