import { randomUUID } from 'node:crypto';
import type { Box, Command, Exit, Running } from '../../sandbox/sandbox.js';
import { scriptCommand } from '../../sandbox/script.js';
import { demandsPortVariable, readsArguments } from '../../toolchains/cases.js';
import type { Project, Toolchain } from '../../toolchains/language.js';
import { type Address, awaitListener } from './listener.js';
import { isDefinite } from './needs.js';
import { codeHas } from './probe.js';

export type Started = (Address & { running: Running }) | { failure: Exit };

interface Options {
  /** Offered to a server that must be told its port. One that has its own keeps it. */
  port?: number;
  /** How long it may take to listen. */
  waitMs?: number;
}

const lifetimeMs = 10 * 60_000;

/** Starts the project's server and waits until it listens. If it never does, `failure.limit` is `time`. */
export async function startServer(
  box: Box,
  toolchain: Toolchain,
  project: Project,
  options: Options = {},
): Promise<Started> {
  const { port = 8000, waitMs = 20_000 } = options;
  const argv = toolchain.start(project);
  if (!argv) return { failure: { code: 127, stdout: '', stderr: 'There is no command that starts it.', limit: null } };
  const env: Command['env'] = {
    PYTHONUNBUFFERED: '1',
    ...(codeHas(project, demandsPortVariable) && { PORT: `${port}` }),
  };
  const bare = await listen(box, { argv, env }, waitMs);
  if (!('failure' in bare) || bare.failure.limit || !codeHas(project, readsArguments)) return bare;
  const crash = toolchain.crash(bare.failure, project);
  if (crash && isDefinite(crash.errorType, bare.failure.stderr)) return bare;
  const flag = codeHas(project, /--port\b/) ? ['--port'] : [];
  return listen(box, { argv: [...argv, ...flag, `${port}`], env }, waitMs);
}

async function listen(box: Box, { argv, env }: Command, waitMs: number): Promise<Started> {
  // Beside the working folder, where the server does not meet it.
  const groupFile = `${box.workDir}.${randomUUID()}`;
  const noteGroup = ['sh', '-c', 'echo $$ > "$0"; exec "$@"', groupFile];
  const running = await box.start({ argv: [...noteGroup, ...argv], env, timeMs: lifetimeMs });
  const search = await box.start({ argv: scriptCommand(awaitListener, groupFile), timeMs: waitMs });
  const ended = await Promise.race([running.exited, search.exited.then(() => null)]);
  const found = await search.stop();
  if (ended) return { failure: ended };
  if (found.code === 0) return { ...(JSON.parse(found.stdout) as Address), running };
  const exit = await running.stop();
  return { failure: { ...exit, limit: exit.limit ?? found.limit } };
}
