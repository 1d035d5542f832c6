import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { withStore } from '../src/run/host.js';
import { build } from '../src/run/start/build.js';
import { change } from '../src/run/start/change.js';
import { file, team } from './support/team.js';

const requirement = 'main.js greets.\n\n    $ node main.js\n    Hello';

test('pruning keeps all that a seeded build and a change stored, whether they began long ago or share old blobs', async () => {
  const crew = team(
    { '.': { text: file('main.js', 'console.log("Hello");'), probability: 0.9 } },
    { strength: 'weak' },
  );
  const repo = join(crew.cwd, 'project');
  mkdirSync(repo);
  writeFileSync(join(repo, 'main.js'), 'console.log("Howdy");\n');
  writeFileSync(join(repo, 'data.bin'), Buffer.from([0, 1, 2]));
  async function runBoth(): Promise<void> {
    const results = [
      await build(requirement, { ...crew.options({ settings: { chain: 'single', seed: 1 } }), from: repo }),
      await change(requirement, { ...crew.options({ settings: { chain: 'change-single', seed: 1 } }), repo }),
    ];
    expect(results.map(({ verdict }) => verdict)).toEqual(['passed', 'passed']);
  }
  function sql(statement: string): void {
    const db = new Libsql(join(crew.home, 'surefoot.db'));
    db.exec(statement);
    db.close();
  }
  const prune = () => withStore(crew, (store) => store.prune(Date.now() - 3_600_000));

  await runBoth();
  sql('update runs set started_at = 1; update blobs set stored_at = 1');
  // Only the package.json that was made up for the checks. No event names it, and each check makes it again.
  expect(await prune()).toEqual({ runs: 0, blobs: 1 });

  sql('update runs set updated_at = 1');
  await runBoth();
  expect(await prune()).toEqual({ runs: 2, blobs: 0 });

  sql('update runs set started_at = 1, updated_at = 1; update blobs set stored_at = 1');
  expect((await prune()).blobs).toBeGreaterThan(10);
});
