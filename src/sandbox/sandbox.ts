import type { Duplex } from 'node:stream';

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

/** A host folder that a box sees as its own. What the box writes there is thrown away with it. */
export interface Layer {
  /** Left out if it does not exist. */
  from: string;
  /** Relative to the working folder, or to the box's home if it starts with `~/`. */
  at: string;
}

export interface Network {
  /** `api.example.com` and `*.example.com` mean the ports 80 and 443; `example.com:8443` means that one. */
  hosts: string[];
  /** The Authorization header for an origin. It is added outside the box, which can then only read from that origin. */
  credentials?: Record<string, string>;
  /** Files with the certificates of further authorities. */
  authorities?: string[];
  /** Files for the box's home, for tools that must be told of the proxy in their settings. */
  settings?: ((proxy: URL) => Record<string, string>)[];
}

export type Service = 'postgres' | 'redis';

export interface BoxSetup {
  /** A host folder. The box works in a private, writable copy of it and never changes the original. */
  project: string;
  /** Host paths that are also visible, read-only and under their own names: interpreters and installed packages. */
  readable?: string[];
  /** Folders put first on the box's PATH. */
  path?: string[];
  /** Nothing else is inherited. In a value, `~/` at the start or after `=`, `:` or a space is the box's home. */
  env?: Record<string, string>;
  /** Files for the box's home, by relative path. */
  home?: Record<string, string>;
  layers?: Layer[];
  /** Host folders that the box can really change. Only `fillLayers` gives one; a check never does. */
  writable?: string[];
  /** By default there is none. */
  network?: Network;
  /** Private servers, which DATABASE_URL and REDIS_URL name. */
  services?: Service[];
  limits?: Partial<Limits>;
  signal?: AbortSignal;
}

/** What a box is given besides its project. */
export type Tools = Omit<BoxSetup, 'project' | 'signal' | 'writable'>;

/** Lists are joined in order. Of two values for one name, the later wins. */
export function combined(all: Tools[]): Tools {
  const networks = all.flatMap(({ network }) => network ?? []);
  const network: Network = {
    hosts: networks.flatMap(({ hosts }) => hosts),
    credentials: Object.assign({}, ...networks.map(({ credentials }) => credentials)),
    authorities: networks.flatMap(({ authorities = [] }) => authorities),
    settings: networks.flatMap(({ settings = [] }) => settings),
  };
  return {
    readable: all.flatMap(({ readable = [] }) => readable),
    path: all.flatMap(({ path = [] }) => path),
    env: Object.assign({}, ...all.map(({ env }) => env)),
    home: Object.assign({}, ...all.map(({ home }) => home)),
    layers: [...new Map(all.flatMap(({ layers = [] }) => layers).map((layer) => [layer.at, layer])).values()],
    services: [...new Set(all.flatMap(({ services = [] }) => services))],
    limits: Object.assign({}, ...all.map(({ limits }) => limits)),
    ...(networks.length > 0 && { network }),
  };
}

/** A file that was only touched is a change too, with the bytes that it had. */
export type BoxChange = { path: string } & (
  | { kind: 'file'; bytes: Uint8Array; executable: boolean }
  | { kind: 'link'; target: string }
  | { kind: 'deleted' }
  /** Over 16 MiB, or past the 64 MiB or 10,000 files that one report holds. */
  | { kind: 'too-large' }
);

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
  home: string;
  /** Returns when the command ends. What it leaves in the background lives until the box closes. */
  run(command: Command): Promise<Exit>;
  start(command: Command): Promise<Running>;
  /** Paths are relative to the working folder. Null if there is no such file. */
  read(path: string): Promise<Uint8Array | null>;
  /** Without `executable`, a file keeps its mode. */
  write(path: string, content: string | Uint8Array, mode?: { executable: boolean }): Promise<void>;
  remove(path: string): Promise<void>;
  /**
   * What commands have changed in the working folder and has not been reported yet, apart from layers and `.git`.
   * `wanted` chooses among the paths before any is read.
   */
  changes(wanted?: (paths: string[]) => string[] | Promise<string[]>): Promise<BoxChange[]>;
  /** A connection to a port on the box's loopback. If it fails, the stream emits `error`. */
  connect(address: { host: string; port: number }): Duplex;
  /** Ends every process and removes every file. */
  close(): Promise<void>;
}

export interface Sandbox {
  name: 'bubblewrap' | 'seatbelt' | 'none';
  open(setup: BoxSetup): Promise<Box>;
}
