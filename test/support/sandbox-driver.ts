// Runs one command in a box and prints its Exit. Tests bundle it, to run it as another user or to kill it.
import { openSandbox } from '../../src/sandbox/open.js';
import type { BoxSetup, Command } from '../../src/sandbox/sandbox.js';

const job: { mode: 'auto' | 'none'; setup: BoxSetup; command: Command } = JSON.parse(process.env.JOB ?? '');
const box = await (await openSandbox(job.mode)).open(job.setup);
const exit = await box.run(job.command);
await box.close();
console.log(JSON.stringify(exit));
