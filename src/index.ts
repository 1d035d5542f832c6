export { type ErrorKind, SurefootError } from './core/error.js';
export type { Recorded, RunEvent } from './core/events.js';
export type { CheckResult, Verdict } from './core/evidence.js';
export type { Report, RunResult, RunSummary } from './core/result.js';
export { build, type RunOptions, resume } from './run/build.js';
export { listRuns, readPrompt, showRun } from './run/inspect.js';
export { learn } from './run/learn.js';
export type { SettingsInput } from './run/settings.js';
