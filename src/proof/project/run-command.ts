import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Files } from '../../core/snapshot.js';
import { type Bench, inBox } from '../bench.js';
import { limits, steady, wasKilled, withoutNoise } from '../detail.js';
import { copyVariables } from './environment.js';
import { foldersWith, packageOf } from './units.js';

export interface Ran {
  passed: boolean;
  output: string;
  /** Why it says nothing about the code, such as a runner that is not installed. */
  obstacle?: string;
  /** A limit or a signal ended it, so its output does not name every failure. */
  cutShort?: boolean;
}

const commandMs = 600_000;
const missing =
  /^(?:ba)?sh: (?:line )?(?:\d+: )?(\S+): (?:command )?not found$|^\S*python[\d.]*: No module named (\w+)$/m;

/** Runs one of the project's commands in a fresh box. */
export function runCommand({ dir, line }: { dir: string; line: string }, bench: Bench): Promise<Ran> {
  const { files } = bench.project;
  return inBox(bench, async (box) => {
    const { PYTHONPATH, binaries } = copyVariables(files, box.workDir, dir);
    const script = [`exec 2>&1; PATH=${quote([binaries.join(':')])}:$PATH`, ...builds(files, box.workDir), line].join(
      '\n',
    );
    const exit = await box.run({ argv: ['bash', '-c', script], cwd: dir, env: { PYTHONPATH }, timeMs: commandMs });
    const printed = withoutNoise(steady(exit.stdout + exit.stderr, [box.workDir, bench.project.dir]));
    const passed = exit.code === 0 && !exit.limit;
    const tool = passed ? undefined : missing.exec(printed)?.slice(1).join('');
    return {
      passed,
      output: `${printed.trim()}\n${exit.limit ? limits[exit.limit].detail : ''}`.trim(),
      cutShort: exit.limit !== null || wasKilled(exit),
      obstacle: tool && `It needs \`${tool}\`, which is not installed.`,
    };
  });
}

/** Build output is ignored and so not in the copy. Packages that others import through it are built first, in order. */
function builds(files: Files, workDir: string): string[] {
  const packages = foldersWith(files, ['package.json']).map((dir) => ({ dir, ...packageOf(files, dir) }));
  const needed = new Set<(typeof packages)[number]>();
  const seen = new Set<string>();
  const visit = ({ dependencies, devDependencies }: (typeof packages)[number]): void => {
    for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
      const used = seen.has(name) ? undefined : packages.find((each) => each.name === name);
      seen.add(name);
      if (!used) continue;
      visit(used);
      const entry = used.main || /"(\.\/[^"*]+\.[cm]?[jt]s)"/.exec(JSON.stringify(used.exports ?? ''))?.[1];
      if (used.scripts.build && entry && !files.has(posix.join(used.dir, entry))) needed.add(used);
    }
  };
  packages.forEach(visit);
  return [...needed].map(({ dir }) => `(cd ${quote([posix.join(workDir, dir)])} && npm run --silent build)`);
}
