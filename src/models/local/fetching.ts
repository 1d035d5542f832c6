import type { Progress } from '../../core/model.js';

export interface FetchOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Reports a count of bytes about a thousand times at most, and always its end. */
export function progressOf(label: string, total: number, { onProgress }: FetchOptions): (done: number) => void {
  let lastStep = -1;
  return (done) => {
    const step = Math.floor((done / total) * 1000);
    if (step !== lastStep) onProgress?.({ type: 'progress', label, done, total });
    lastStep = step;
  };
}
