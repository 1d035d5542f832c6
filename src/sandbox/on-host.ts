import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { openBox, type Place, type Plan, placeOf, systemPath } from './box.js';
import { keeperCommand } from './keeper.js';
import { hostMeter, orElse } from './limits.js';
import type { Box, BoxSetup, Sandbox } from './sandbox.js';

/** No isolation: a scratch copy, a clean environment and the caps, with the user's own rights. */
export const noSandbox: Sandbox = { name: 'none', open: (setup) => openOnHost(setup, async () => []) };

/** A box in a temporary folder of the host. `confine` gives the words that go before each command. */
export function openOnHost(setup: BoxSetup, confine: (scratch: string, plan: Plan) => Promise<string[]>): Promise<Box> {
  async function build(plan: Plan): Promise<Place> {
    const scratch = await realpath(await mkdtemp(join(tmpdir(), 'surefoot-box-')));
    const remove = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    await mkdir(`${scratch}/tmp`);
    const confinement = await confine(scratch, plan).catch((error: unknown) => {
      remove();
      throw error;
    });
    const [node = '', ...args] = keeperCommand({ scratch, ownsAllProcesses: false });
    // Detached, so that it outlives a Ctrl-C long enough to clear the box.
    const keeper = spawn(node, args, { cwd: '/', env: { PATH: systemPath.join(':') }, detached: true });
    const caps = `ulimit -c 0; ulimit -f ${Math.ceil(plan.limits.fileBytes / 512)}; exec "$@"`;
    return {
      keeper,
      project: setup.project && resolve(setup.project),
      layers: plan.layers.map((layer) => ({ from: resolve(layer.from), at: placeOf(layer, scratch) })),
      scratch,
      tmp: `${scratch}/tmp`,
      files: {},
      prefix: [...confinement, '/bin/sh', '-c', caps, 'sh'],
      meter: hostMeter(scratch),
      destroy(groups) {
        keeper.kill('SIGKILL');
        for (const group of groups) orElse(false, () => process.kill(-group, 'SIGKILL'));
        orElse(undefined, remove);
      },
    };
  }
  return openBox(setup, { ownLoopback: false, build });
}
