import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useState } from 'react';
import type { RunDetail } from '../../../src/apps/studio/shapes.js';
import { type Failure, get, request, shared } from '../api.js';

const retryMs = 1000;

export interface LiveRun extends RunDetail {
  /** The text so far of each reply in flight, by key. */
  texts: Record<string, string>;
}

/** A run from its first event, kept up to date. After a lost connection it goes on from the last event that it has. */
export function useLiveRun(id: string): { run?: LiveRun; error?: Failure } {
  const [run, setRun] = useState<LiveRun>();
  const [error, setError] = useState<Failure>();

  useEffect(() => {
    const left = new AbortController();
    let latest: LiveRun | undefined;
    const ended = (): boolean => latest?.summary.status === 'finished' || left.signal.aborted || shared !== null;

    async function follow(): Promise<void> {
      latest ??= { ...(await get<RunDetail>(`/runs/${id}`)), texts: {} };
      setRun(latest);
      if (ended()) return setError(undefined);
      const headers = { 'Last-Event-ID': String(latest.events.at(-1)?.seq ?? 0) };
      const { body } = await request(`/runs/${id}/events`, { headers, signal: left.signal });
      setError(undefined);
      const reader = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
      for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
        const { event, data } = read.value;
        const value = JSON.parse(data);
        if (event === 'journal') latest = { ...latest, events: [...latest.events, value] };
        else if (event === 'text') latest = { ...latest, texts: value };
        else latest = { ...latest, summary: value };
        setRun(latest);
      }
    }

    async function keepFollowing(): Promise<void> {
      do {
        const failure = await follow().catch((thrown: Failure) => thrown);
        // A stream that breaks has no status. If the server is gone, the next try says so.
        if (failure?.status !== undefined) setError(failure);
        if (failure?.status === 404) return;
        await new Promise((resolve) => setTimeout(resolve, retryMs));
      } while (!ended());
    }

    keepFollowing();
    return () => left.abort();
  }, [id]);

  return { run, error };
}
