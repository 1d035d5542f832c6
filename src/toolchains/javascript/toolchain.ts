import { existsSync, lstatSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { quote } from 'shell-quote';
import { hashValue } from '../../core/hash.js';
import { buildOnce, environmentOf, install } from '../environment.js';
import type { Project, Toolchain } from '../language.js';
import { foldersWith } from '../paths.js';
import { crash } from './crash.js';
import { linkNodeModules } from './node-modules.js';
import { npmInstaller } from './npm.js';
import { holdsTests, isSource, isTypeScript } from './paths.js';
import { moduleType } from './project.js';
import { staticErrors } from './static-errors.js';
import { runTests } from './tests.js';
import { packageDir } from './tsc.js';

/** The commands that people type for TypeScript, served by Surefoot's own tsx, since a box can download nothing. */
function launchers(node: string, home: string): Promise<string> {
  const loader = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  const tsx = `exec ${quote([node, '--import', loader])} "$@"`;
  const scripts = {
    tsx,
    'ts-node': tsx,
    node: `case "$1" in *.ts|*.mts|*.cts) ${tsx};; esac\nexec ${quote([node])} "$@"`,
    npx: 'case "$1" in -y|--yes) shift;; esac\nexec "$@"',
  };
  return buildOnce(join(home, `bin-${hashValue(scripts).slice(0, 12)}`), async (draft) => {
    for (const [name, script] of Object.entries(scripts))
      await writeFile(join(draft, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  });
}

/** `import` ignores NODE_PATH and tsx takes the module type from package.json, so both must be in the checked-out folder. */
async function furnish({ dir, files }: Project, modules: string | null): Promise<void> {
  const type = await moduleType(files);
  const [link, manifest] = [join(dir, 'node_modules'), join(dir, 'package.json')];
  if (modules && !lstatSync(link, { throwIfNoEntry: false })) symlinkSync(modules, link);
  if (type === 'module' && !existsSync(manifest)) writeFileSync(manifest, '{"type": "module"}\n');
}

export function openToolchain(cacheDir: string): Toolchain {
  const node = realpathSync(process.execPath);
  const home = join(resolve(cacheDir), 'node');
  const npm = npmInstaller(join(home, `environments-${process.versions.modules}-${process.arch}`));
  return {
    description: `Node.js ${process.versions.node}`,
    install: (packages, signal) => install(npm, packages, signal),
    async boxSetup(project) {
      const { dir, files, entry, live } = project;
      const environment = await environmentOf(npm, project.packages);
      const modules = environment ? [join(environment, 'node_modules')] : [];
      if (!live && (isSource(entry) || modules[0] || [...files.keys()].some(holdsTests)))
        await furnish(project, modules[0] ?? null);
      const usesTsx = live ? isTypeScript(entry) : [...files.keys()].some(isTypeScript);
      const bin = usesTsx ? [await launchers(node, home)] : [];
      const managers = ['npm', 'corepack', 'pnpm', 'yarn'].map((name) => join(node, '../../lib/node_modules', name));
      const tools = [...(usesTsx ? [dirname(packageDir('tsx'))] : []), ...managers.filter((path) => existsSync(path))];
      const linked = live
        ? linkNodeModules(live, dir, [...new Set(['.', ...foldersWith(files, ['package.json'])])])
        : [];
      return {
        project: dir,
        readable: [dirname(node), ...tools, ...bin, ...modules, ...linked],
        path: [...bin, dirname(node)],
        env: { NO_COLOR: '1', NODE_NO_WARNINGS: '1', npm_config_update_notifier: 'false', ...(live && { CI: 'true' }) },
        searched: (cwd) => ({ PATH: [cwd, '.'].map((root) => join(root, 'node_modules/.bin')) }),
      };
    },
    staticErrors: ({ files }) => staticErrors(files, (path) => files.has(path) || path === 'package.json'),
    start: ({ entry }) => [isTypeScript(entry) ? 'tsx' : 'node', entry],
    crash: ({ stderr }, { files }) => crash(stderr, files),
    test: (box, { files, entry }, testFiles) =>
      runTests(box, files, testFiles, isTypeScript(entry) && files.has(entry)),
    close: async () => {},
  };
}
