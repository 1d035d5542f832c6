import type { CheckKind, CheckResult } from '../../core/evidence.js';

/** C or E of one project. Null is "not run", which is neither a pass nor a zero. */
export interface Mark {
  value: 0 | 1 | null;
  /** Why it is not 1. */
  why?: string;
}

export const markOf = (fault: string | undefined): Mark =>
  fault === undefined ? { value: 1 } : { value: 0, why: fault };

export const notRun = (why: string): Mark => ({ value: null, why });

/** 1 only if each of these checks that applies has passed. */
export function markOfChecks(results: CheckResult[], kinds: CheckKind[]): Mark {
  const withStatus = (wanted: CheckResult['status']): string | undefined =>
    results.find(({ kind, status }) => status === wanted && kinds.includes(kind))?.detail.split('\n')[0];
  const [fault, obstacle] = [withStatus('fail'), withStatus('not-run')];
  return fault === undefined && obstacle !== undefined ? notRun(obstacle) : markOf(fault);
}
