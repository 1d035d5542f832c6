import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import pLimit from 'p-limit';
import type { MessageConnection } from 'vscode-jsonrpc';
import { messageOf, SurefootError } from '../../core/error.js';
import { pyrightPath } from './imports.js';

export interface Diagnostic {
  path: string;
  code?: string;
  message: string;
  range: { start: { line: number; character: number } };
}

export interface Pyright {
  check(sources: [string, string][]): Promise<Diagnostic[]>;
  close(): Promise<void>;
}

interface Server {
  root: string;
  child: ChildProcessByStdio<Writable, Readable, null>;
  exited: Promise<unknown>;
  connection: MessageConnection;
  checks: number;
}

/** Pyright keeps something of every file that it has seen, so a server is replaced now and then. */
const checksPerServer = 200;
const checkTimeMs = 180_000;

async function startServer(pythonVersion: string): Promise<Server> {
  const rpc = await import('vscode-jsonrpc/node.js');
  // The server sees only this folder: our settings and copies of the sources, never the project's own settings.
  const root = await realpath(await mkdtemp(join(tmpdir(), 'surefoot-pyright-')));
  const settings = {
    pythonVersion,
    pythonPlatform: 'All',
    typeCheckingMode: 'off',
    enableTypeIgnoreComments: false,
    reportUndefinedVariable: 'error',
    reportUnboundVariable: 'error',
    reportAttributeAccessIssue: 'error',
    reportMissingImports: 'error',
  };
  await writeFile(join(root, 'pyrightconfig.json'), JSON.stringify(settings));
  // With no PATH it finds no interpreter, so the host's packages cannot change a result.
  const child = spawn(process.execPath, [pyrightPath('langserver.index.js'), '--stdio'], {
    cwd: root,
    env: { PATH: root, LC_ALL: 'en_US', TMPDIR: root },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const connection = rpc.createMessageConnection(child.stdout, child.stdin);
  // An idle server must not keep the process alive. During a check, that check's timer does.
  for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
  const remove = (): void => {
    child.kill('SIGKILL');
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once('exit', remove);
  const exited = once(child, 'exit').finally(() => {
    connection.dispose();
    process.off('exit', remove);
    remove();
  });
  connection.onRequest(() => null);
  connection.listen();
  return { root, child, exited, connection, checks: 0 };
}

async function initialize({ connection, root }: Server): Promise<void> {
  await connection.sendRequest('initialize', {
    processId: process.pid,
    workspaceFolders: [{ uri: pathToFileURL(root).href, name: 'project' }],
    capabilities: { textDocument: { diagnostic: { dynamicRegistration: true } } },
  });
  await connection.sendNotification('initialized', {});
}

async function diagnose(server: Server, sources: [string, string][]): Promise<Diagnostic[]> {
  const { connection } = server;
  if (server.checks === 0) await initialize(server);
  // A new folder for each check, so that nothing cached about an earlier candidate can apply.
  const dir = join(server.root, `check-${server.checks++}`);
  const documents = sources.map(([path, text]) => ({
    path,
    uri: pathToFileURL(join(dir, path)).href,
    text: text.replace(/(#[ \t]{0,20}pyright):/g, '$1 '),
  }));
  for (const { path, text } of documents) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), text);
  }
  for (const { uri, text } of documents) {
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, text, languageId: 'python', version: 1 },
    });
  }
  const found: Diagnostic[] = [];
  for (const { path, uri } of documents) {
    const { items } = await connection.sendRequest<{ items: Diagnostic[] }>('textDocument/diagnostic', {
      textDocument: { uri },
    });
    found.push(...items.map((item) => ({ ...item, path })));
  }
  for (const { uri } of documents)
    await connection.sendNotification('textDocument/didClose', { textDocument: { uri } });
  await rm(dir, { recursive: true, force: true });
  return found;
}

const shared = new Map<string, { pyright: Pyright; users: number; idle?: NodeJS.Timeout }>();
const lingerMs = 5000;

/** Starting a server costs more than a whole check, so the runs of one process share one, and it outlasts them briefly. */
export function openPyright(pythonVersion: string): Pyright {
  const entry = shared.get(pythonVersion) ?? { pyright: ownPyright(pythonVersion), users: 0 };
  shared.set(pythonVersion, entry);
  clearTimeout(entry.idle);
  entry.users++;
  const close = async (): Promise<void> => {
    if (--entry.users === 0) entry.idle = setTimeout(entry.pyright.close, lingerMs).unref();
  };
  return { check: entry.pyright.check, close };
}

/** A language server that starts at the first check and stays warm until it is closed. */
function ownPyright(pythonVersion: string): Pyright {
  const inTurn = pLimit(1);
  let server: Server | undefined;
  const stop = async (): Promise<void> => {
    if (!server) return;
    const { child, exited } = server;
    server = undefined;
    child.ref();
    child.kill('SIGKILL');
    await exited;
  };
  const check = async (sources: [string, string][]): Promise<Diagnostic[]> => {
    if (server && (server.checks >= checksPerServer || (server.child.exitCode ?? server.child.signalCode) !== null))
      await stop();
    server ??= await startServer(pythonVersion);
    const { child } = server;
    const timer = setTimeout(() => child.kill('SIGKILL'), checkTimeMs);
    try {
      return await diagnose(server, sources);
    } catch (cause) {
      await stop();
      throw new SurefootError('setup', `Pyright stopped during a check: ${messageOf(cause)}`, {
        hint: 'Resume the run. If it stops again, reinstall Surefoot.',
        cause,
      });
    } finally {
      clearTimeout(timer);
    }
  };
  return { check: (sources) => inTurn(check, sources), close: () => inTurn(stop) };
}
