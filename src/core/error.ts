export type ErrorKind =
  /** Bad input or settings; nothing was started. */
  | 'usage'
  /** The machine lacks something: an interpreter, the sandbox, a model file, disk space. */
  | 'setup'
  /** The provider refused for good: a bad key, spent quota, an unknown model. */
  | 'provider'
  /** Worth another try: a rate limit, a 5xx, a dropped or stalled stream. */
  | 'transient'
  /** The prompt does not fit the model's window. */
  | 'overflow'
  | 'budget'
  | 'interrupted'
  /** The run waits for a person's answer. */
  | 'paused'
  /** Another process holds the run. */
  | 'lease';

interface Details {
  /** The next step for the user. */
  hint?: string;
  /** With `transient`: how long the server asked us to wait. */
  retryAfterMs?: number;
  /** With `overflow`: the real window, where the server named it. */
  window?: number;
  /** For a pause: the only answers that mean anything, each one key. */
  choices?: string[];
  /** A key is missing or was refused: the variable that holds it. */
  keyVariable?: string;
  cause?: unknown;
}

/** The one error type. The message names the cause; the hint names the next step. */
export class SurefootError extends Error {
  override readonly name = 'SurefootError';
  readonly kind: ErrorKind;
  readonly hint: string | undefined;
  readonly retryAfterMs: number | undefined;
  readonly window: number | undefined;
  readonly choices: string[] | undefined;
  readonly keyVariable: string | undefined;

  constructor(kind: ErrorKind, message: string, details: Details = {}) {
    super(message, { cause: details.cause });
    this.kind = kind;
    this.hint = details.hint;
    this.retryAfterMs = details.retryAfterMs;
    this.window = details.window;
    this.choices = details.choices;
    this.keyVariable = details.keyVariable;
  }
}

export function isError(error: unknown, ...kinds: ErrorKind[]): error is SurefootError {
  return error instanceof SurefootError && kinds.includes(error.kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
