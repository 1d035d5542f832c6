export interface Limits {
  timeMs: number;
  memoryBytes: number;
  processes: number;
  /** For stdout and stderr, each. */
  outputBytes: number;
  fileBytes: number;
  /** For everything that a box writes. */
  diskBytes: number;
}

export interface BoxSetup {
  /** A host folder. The box works in a private, writable copy of it and never changes the original. */
  project: string;
  /** Host paths that are also visible, read-only and under their own names: interpreters and installed packages. */
  readable?: string[];
  /** Folders put first on the box's PATH. */
  path?: string[];
  /** Nothing else is inherited. */
  env?: Record<string, string>;
  limits?: Partial<Limits>;
  signal?: AbortSignal;
}

export interface Command {
  argv: string[];
  /** Written, then closed. Without it, `run` gives an empty input and `start` leaves the input open. */
  stdin?: string;
  env?: Record<string, string>;
  /** By default the box's working folder. */
  cwd?: string;
  timeMs?: number;
}

export interface Exit {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** The cap that ended it, if one did. */
  limit: 'time' | 'memory' | 'processes' | 'output' | 'disk' | null;
}

export interface Running {
  exited: Promise<Exit>;
  /** What it has printed so far. */
  output(): Pick<Exit, 'stdout' | 'stderr'>;
  /** Ends the process and its children. */
  stop(): Promise<Exit>;
}

/** One isolated place. Its commands share a working folder and a private loopback, and nothing else. */
export interface Box {
  /** The working folder as the box's programs see it, so that output can be cleared of it. */
  workDir: string;
  run(command: Command): Promise<Exit>;
  start(command: Command): Promise<Running>;
  /** Paths are relative to the working folder. Null if there is no such file. */
  read(path: string): Promise<Uint8Array | null>;
  write(path: string, content: string | Uint8Array): Promise<void>;
  /** Ends every process and removes every file. */
  close(): Promise<void>;
}

export interface Sandbox {
  name: 'bubblewrap' | 'seatbelt' | 'none';
  open(setup: BoxSetup): Promise<Box>;
}
