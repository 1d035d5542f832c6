import { messageOf } from '../../core/error.js';
import { resultOf } from '../../run/inspect.js';
import { assess } from './assess.js';
import { gateCountsOf } from './gate-counts.js';
import type { Workshop } from './schedule.js';
import type { EvalTask } from './tasks.js';

/** Where the store still has the run, adds what a result lacks: the gate's counts, or metrics under this embedder. */
export async function remeasure(tasks: EvalTask[], shop: Workshop): Promise<void> {
  const { store, folder, tools, signal } = shop;
  const byHash = new Map(tasks.map((task) => [task.hash, task]));
  for (const result of [...folder.results]) {
    const { arm, taskHash, run, metrics, gate } = result;
    const task = byHash.get(taskHash);
    const measured = !tools || (metrics && (!tools.embedder || metrics.vectors?.embedder === tools.embedder.name));
    const events = task && !(measured && gate) && !signal.aborted ? await store.events(run) : [];
    if (!task || events.length === 0) continue;
    if (measured) {
      await folder.add({ ...result, gate: gateCountsOf(events) });
      continue;
    }
    shop.tell({ type: 'notice', message: `Measuring ${task.id} (${arm}).` });
    try {
      await folder.add(await assess(arm, task, resultOf(await store.summary(run), events), shop));
    } catch (error) {
      if (!signal.aborted) shop.tell({ type: 'notice', message: `It could not be measured: ${messageOf(error)}` });
    }
  }
}
