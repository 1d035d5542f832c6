import type { Files } from '../../../core/snapshot.js';
import type { Store } from '../../../journal/store.js';
import { openWorkspace } from '../../../project/workspace.js';
import { languageFor } from '../../../toolchains/index.js';

/** What a judge sees: no arm, verdict or run is named in it. */
export interface Showing {
  requirement: string;
  first: Files;
  second: Files;
  /** This task's place among those that both arms have finished. */
  position: { at: number; of: number };
}

export type Choice = 'first' | 'second' | 'tie';

export interface Ruling {
  choice: Choice;
  reason?: string;
  /** The programs were cut to fit the judge's window. */
  shortened?: boolean;
}

export interface Judge {
  /** Rulings are kept under this name, so each judge continues their own. */
  name: string;
  /** A model is shown both orders. A person would remember the first showing, and gets one order at random. */
  bothOrders: boolean;
  /** `skip`: no ruling on this pair, for now. `stop`: none on any further pair. */
  rule(showing: Showing): Promise<Ruling | 'skip' | 'stop'>;
}

/** A run's requirement and its program. Manuals and tests are left out: their form would give the arm away. */
export async function readEntry(store: Store, run: string): Promise<{ requirement: string; files: Files }> {
  const { requirement } = await store.summary(run);
  const report = (await store.events(run)).findLast((event) => event.type === 'run.finished')?.report;
  if (!report) return { requirement, files: new Map() };
  const language = languageFor(report.target.language);
  const isProgram = (path: string): boolean =>
    path === report.target.entry ||
    (!language.isTest(path) && (language.isSource(path) || /\.(?:html|css|js)$/.test(path)));
  const files = await openWorkspace(store.blobs).read(report.snapshot);
  return { requirement, files: new Map([...files].filter(([path]) => isProgram(path))) };
}
