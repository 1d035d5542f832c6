import { useEffect, useState } from 'react';
import type { RunDetail, Updates } from '../../../src/apps/studio/shapes.js';
import { type Failure, get, shared } from '../api.js';

const [atWorkMs, atRestMs] = [250, 1000];

export type LiveRun = RunDetail & Pick<Updates, 'texts'>;

/**
 * A run from its first event, kept up to date. It asks again and again instead of holding a stream,
 * because a browser has six connections to the studio for all its tabs.
 */
export function useLiveRun(id: string): { run?: LiveRun; error?: Failure } {
  const [run, setRun] = useState<LiveRun>();
  const [error, setError] = useState<Failure>();

  useEffect(() => {
    let latest: LiveRun | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let left = false;

    async function renewed(): Promise<LiveRun> {
      if (!latest) return { ...(await get<RunDetail>(`/runs/${id}`)), texts: {} };
      const { events, ...now } = await get<Updates>(`/runs/${id}/updates?after=${latest.events.at(-1)?.seq ?? 0}`);
      if (events.length > 0) return { ...latest, ...now, events: [...latest.events, ...events] };
      const same = JSON.stringify([now.summary, now.texts]) === JSON.stringify([latest.summary, latest.texts]);
      return same ? latest : { ...latest, ...now };
    }

    async function follow(): Promise<void> {
      let failure: Failure | undefined;
      try {
        latest = await renewed();
      } catch (thrown) {
        failure = thrown as Failure;
      }
      if (left) return;
      setRun(latest);
      setError(failure);
      const status = latest?.summary.status;
      if (shared || status === 'finished' || failure?.status === 404) return;
      timer = setTimeout(follow, status === 'running' && !failure && !document.hidden ? atWorkMs : atRestMs);
    }

    follow();
    return () => {
      left = true;
      clearTimeout(timer);
    };
  }, [id]);

  return { run, error };
}
