import { SurefootError } from '../../core/error.js';
import { exitCodes } from './command.js';
import { main } from './main.js';

/** npm passes on a signal that the terminal has already sent, so two close together are one. */
const echoMs = 1000;

/** Runs the command line of this process, then ends it. */
export async function runProcess(): Promise<never> {
  const { stdout, stderr, env } = process;
  // A reader that has gone, such as `head`, or a closed terminal must not cost the run.
  for (const stream of [stdout, stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE' || error.code === 'EIO') return;
      if (stream === stdout) stderr.write(`Error: the output could not be written: ${error.message}\n`);
      process.exit(exitCodes.stopped);
    });
  }
  const code = await main(process.argv.slice(2), {
    get stdin() {
      return process.stdin;
    },
    stdout,
    stderr,
    env,
    cwd: process.cwd(),
    catchInterrupts,
  });
  await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))));
  await new Promise(setImmediate);
  process.exit(code);
}

let listening: { controller: AbortController; since?: number } | undefined;

function interrupt(name: string): void {
  if (!listening) return;
  listening.since ??= Date.now();
  // The journal is durable, so leaving at once loses only the call in flight.
  if (Date.now() - listening.since > echoMs) process.exit(exitCodes.stopped);
  listening.controller.abort(
    new SurefootError('interrupted', name === 'SIGINT' ? 'Interrupted.' : `Ended by ${name}.`),
  );
}

/** Once a signal has been used, the next call begins anew, as each turn of a chat does. */
function catchInterrupts(): AbortSignal {
  if (!listening) for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt(name));
  if (!listening || listening.controller.signal.aborted) listening = { controller: new AbortController() };
  return listening.controller.signal;
}
