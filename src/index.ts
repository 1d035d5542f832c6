import './papers/index.js';

export { diagnose } from './apps/doctor.js';
export { type ErrorKind, SurefootError } from './core/error.js';
export type { Recorded, RunEvent } from './core/events.js';
export type { CheckResult, Verdict } from './core/evidence.js';
export type { Report, RunResult, RunSummary } from './core/result.js';
export { listRuns, readPrompt, showRun } from './run/inspect.js';
export { type BuildOptions, build, resume } from './run/start/build.js';
export { type ChangeOptions, change } from './run/start/change.js';
export { incident } from './run/start/incident.js';
export type { RunOptions } from './run/start/options.js';
export { type ReviewOptions, type ReviewResult, review } from './run/start/review.js';
export { type VerifyOptions, verify } from './run/start/verify.js';
export { undo } from './run/turns.js';
export type { SettingsInput } from './settings/settings.js';
