/** Surefoot and a box's keeper exchange these as lines of JSON. Bytes are base64. */
export type Request =
  | { type: 'prepare'; id: number; project: string; workDir: string; home: string; files: Record<string, string> }
  | {
      type: 'start';
      id: number;
      argv: string[];
      cwd: string;
      env: Record<string, string>;
      /** Null leaves the input open. */
      stdin: string | null;
      outputBytes: number;
    }
  | { type: 'kill'; id: number }
  | { type: 'read'; id: number; path: string; maxBytes: number }
  | { type: 'write'; id: number; path: string; data: string };

export type Answer =
  | { type: 'started'; id: number; pid: number }
  | { type: 'stdout' | 'stderr'; id: number; data: string }
  | { type: 'exit'; id: number; code: number | null; signal: string | null; flooded: boolean }
  | { type: 'done'; id: number; data: string | null }
  | { type: 'error'; id: number; message: string };

export interface KeeperOptions {
  /** A folder for the keeper's own files. */
  scratch: string;
  /** The box has its own process table, so every other process in sight belongs to it. */
  ownsAllProcesses: boolean;
}
