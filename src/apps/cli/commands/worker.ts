import type { WorkerFlags } from '../../worker/worker-flags.js';
import type { Subcommand } from '../command.js';
import { repeated } from '../values.js';

export const worker: Subcommand<WorkerFlags & { json?: boolean }> = {
  name: 'worker',
  define(command) {
    command
      .description("take runs from the team's queue; logs go to stderr")
      .option('-m, --model <spec>', 'the model for runs that name none')
      .option('--base-url <url>', "that model's server")
      .option('--offer <spec[=url]>', 'another server or local model that runs may use; may be repeated', repeated)
      .option('--rate <provider=n>', 'calls a minute, over all workers; may be repeated', repeated)
      .option('--install', 'let runs that ask for it install third-party packages')
      .option('--sandbox <mode>', 'auto, or none to let runs that ask for it go unconfined')
      .option('--concurrency <n>', 'runs at a time (default: 1)')
      .option('--host <address>', 'where health and metrics are served (default: 127.0.0.1)')
      .option('--port <n>', 'their port; 0 is any free one (default: 9464)')
      .option('--stall-time <duration>', 'the silence after which a worker is replaced (default: 30s)')
      .option('--max-stalls <n>', 'fail a run that has lost this many workers (default: 3)');
  },
  async run({ cwd, env, stderr, catchInterrupts }, _args, { json: _json, ...flags }) {
    const signal = catchInterrupts();
    const { runWorker } = await import('../../worker/worker.js');
    await runWorker(flags, { cwd, env, signal }, stderr);
    return { json: { stopped: true }, text: '' };
  },
};
