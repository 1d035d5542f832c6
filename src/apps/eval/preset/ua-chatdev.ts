import { basename, extname, join, resolve } from 'node:path';
import { adjust } from '../../../chain/adjust.js';
import { SurefootError } from '../../../core/error.js';
import { hashValue } from '../../../core/hash.js';
import { published } from '../../../papers/gate/calibration/profile.js';
import { estimatorNamed } from '../../../papers/gate/estimator-names.js';
import { hostOf, withStore } from '../../../run/host.js';
import { type Arm, type ArmSpec, resolveArms } from '../arms.js';
import { type EvalOptions, evaluate, refuseConflicts } from '../evaluate.js';
import { openFolder } from '../folder.js';
import type { EvalReport } from '../results.js';
import { type EvalTask, readTasks } from '../tasks.js';
import { partsOf } from './parts.js';
import { makeThresholds, type PresetThresholds, readThresholds } from './thresholds.js';

const chain = 'ua-chatdev';
const gateOff: ArmSpec = { name: 'gate-off', settings: { chain, gate: 'never' } };
const paperArms: ArmSpec[] = [
  gateOff,
  { settings: { chain, gate: 'calibrated' } },
  ...['single', 'sop', 'chatdev'].map((baseline) => ({ settings: { chain: baseline } })),
];
/** A task that the provider always refuses must not hold up the comparison for good. */
const leastShareCalibrated = 0.95;

/** Without `thresholds`, calibration has not ended, and the report is on its runs. */
export type PresetReport = EvalReport & { out: string; thresholds?: PresetThresholds };

/** UA-ChatDev's experiment: calibrates on one part of the tasks, then runs the paper's arms on the other. */
export async function evaluateUaChatDev(
  taskSets: string[],
  options: EvalOptions & { calibrateOn?: number },
): Promise<PresetReport> {
  const host = hostOf(options);
  const { tier, split, language, id, sample, sampleSeed, calibrateOn, settings = {} } = options;
  const [first] = taskSets;
  if (first === undefined) {
    const hint = "Name SRDD's CSV file, which is not shipped, or any other task set.";
    throw new SurefootError('usage', 'The preset needs a task set.', { hint });
  }
  if (settings.gate) {
    const hint = `Leave out --gate, or add an arm: --arm ${settings.gate}:chain=${chain},gate=${settings.gate}`;
    throw new SurefootError('usage', "The preset sets each arm's gate itself.", { hint });
  }
  const files = taskSets.map((path) => resolve(host.cwd, path));
  const parts = partsOf(await readTasks(files), { tier, split, language, id, sample, sampleSeed, calibrateOn });
  const specs = [...paperArms, ...(options.arms ?? [])];
  const arms = await resolveArms(specs, settings, host);
  const [ungated] = arms as [Arm];
  const gating = arms.filter(({ record }) => record.chain === chain && record.settings.gate !== 'never');
  const out = resolve(host.cwd, options.out ?? `eval-${basename(first, extname(first))}-${chain}`);
  const notify = (message: string): void => options.onProgress?.({ type: 'notice', message });
  const on = (tasks: EvalTask[], more: EvalOptions): Promise<PresetReport> =>
    evaluate(taskSets, { ...options, id: tasks.map((task) => task.id), sample: undefined, ...more });

  // What the comparison would refuse is refused now, before calibration is paid for.
  const settled = arms.filter((arm) => !gating.includes(arm));
  const { results } = await refuseConflicts(out, settled, options);
  const path = join(out, 'thresholds.json');
  const basis = hashValue([ungated.record.fingerprint, parts.calibration.map(({ hash }) => hash).sort()]);
  let thresholds = await readThresholds(path);
  if (thresholds && thresholds.basis !== basis && results.some(({ arm }) => arm === chain)) {
    throw new SurefootError('usage', `The results in ${out} rest on a calibration with other tasks or settings.`, {
      hint: 'Give the same --calibrate-on, --sample-seed and filters as before, or name another folder with --out.',
    });
  }
  const { web, webReplay } = ungated.definition.settings;
  if (!web && !webReplay) notify('The paper looks things up on the web. Without --web, this gate does not.');

  if (thresholds?.basis !== basis) {
    await (await openFolder(out)).close();
    notify('Calibrating, with the gate off.');
    const stage = { arms: [gateOff], out: join(out, 'calibration'), baselines: [], metrics: false };
    const report = await on(parts.calibration, stage);
    if (host.signal.aborted || report.results.length < report.tasks * leastShareCalibrated) {
      return { ...report, complete: false };
    }
    const estimator = estimatorNamed(adjust(ungated.definition.chain, ungated.definition.settings).gate.estimator);
    thresholds = await withStore(host, (store) => makeThresholds(path, { ...report, basis, estimator }, store));
  }
  const calibrated = thresholds.subtasks.filter((row) => row.calibrated);
  if (calibrated.length === 0) notify(uncalibrated(thresholds));

  notify('Comparing, on the other tasks.');
  const pinned = Object.fromEntries(calibrated.map(({ subtask, threshold }) => [subtask, threshold]));
  const pinnedSpecs = specs.map((spec, at) =>
    gating.includes(arms[at] as Arm) ? { ...spec, thresholds: pinned } : spec,
  );
  return { ...(await on(parts.comparison, { arms: pinnedSpecs, out })), thresholds };
}

function uncalibrated({ subtasks }: PresetThresholds): string {
  return subtasks.length === 0
    ? 'No reply had both token probabilities and a label, so nothing is calibrated. The gate needs a model that gives probabilities.'
    : `No subtask has ${published.fewestCorrect} correct replies, so every threshold is the default and the gate will seldom trigger. A larger --calibrate-on helps.`;
}
