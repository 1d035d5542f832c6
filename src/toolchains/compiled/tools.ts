import { existsSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { SurefootError } from '../../core/error.js';
import type { PackageStatus } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { maskSecrets } from '../../project/secrets.js';
import { fillLayers, layerFolder } from '../../sandbox/layers.js';
import type { Box, Layer, Tools } from '../../sandbox/sandbox.js';
import type { Project, Site, Toolchain, Typed } from '../language.js';
import { shellPath } from '../paths.js';
import { brief } from '../printed.js';
import { buildLimits } from '../tool-box.js';
import { launching } from './cases.js';

/** The lines that a compiler prints of itself, its installation's folder first: what is on PATH may be only a shim. */
export async function askCompiler(title: string, [program = '', ...args]: string[], hint: string): Promise<string[]> {
  const { execa } = await import('execa');
  const env = { RUSTUP_AUTO_INSTALL: '0' };
  const { stdout, failed } = await execa(program, args, { cwd: '/', env, reject: false, timeout: 60_000 });
  const lines = failed ? [''] : stdout.split('\n');
  if (isAbsolute(lines[0] ?? '') && existsSync(join(lines[0] ?? '', 'bin'))) return lines;
  throw new SurefootError('setup', `${title} was not found on the PATH.`, { hint });
}

export const named = (files: Files, pattern: RegExp): Files =>
  new Map([...files].filter(([path]) => pattern.test(path)));

/** The folders with this manifest that lie in no other such folder. */
export function outermost(files: Files, manifest: string): string[] {
  const dirs = [...files.keys()].filter((path) => posix.basename(path) === manifest).map(posix.dirname);
  return dirs
    .filter((dir) => !dirs.some((other) => other !== dir && (other === '.' || dir.startsWith(`${other}/`))))
    .sort();
}

const buildMs = 600_000;

/** `Toolchain.ready`, from the commands that build a program for the ways in which some lines start it. */
export function readyBy(
  { launcher }: Typed,
  commands: (project: Project, launchers: string[]) => string[],
): Toolchain['ready'] {
  return async (box, project, lines) => {
    const launchers = new Set(
      lines.flatMap((line) => [...line.matchAll(launching(launcher))].map(([, , used = '']) => used)),
    );
    const exit = await box.run({
      argv: [
        'bash',
        '-c',
        commands(
          project,
          [...launchers].filter((each) => !project.files.has(each.replace(/^\.\//, ''))),
        ).join(' && '),
      ],
      timeMs: buildMs,
    });
    return exit.code === 0 ? undefined : { ...exit, stdout: '', stderr: exit.stdout + exit.stderr };
  };
}

/** An example may call the program by a name of the writer's choice, such as `./calc`. */
export const alsoAs = (built: string, path: string): string =>
  `{ test -e ${shellPath(path)} || { mkdir -p ${shellPath(posix.dirname(path))} && cp ${built} ${shellPath(path)}; }; }`;

/** What became of a package that its manager refused in these words. */
export function refusal(name: string, output: string, unknown: RegExp): PackageStatus {
  if (unknown.test(output)) return { name, status: 'unknown', detail: `The registry has no package named ${name}.` };
  return { name, status: 'failed', detail: brief(output.trim().split('\n').slice(-6).join('\n'), 400) };
}

export interface Warming {
  name: string;
  /** Besides the files: all else that decides what is made. */
  inputs: unknown;
  ats: string[];
  tools: Tools;
  /** The files that the layers are named after. Without `sources`, the box holds only these. */
  files: Files;
  /** The user's project, to be compiled as well. Give it only if compiling runs none of its code. */
  sources?: Project | undefined;
  /** False if the result is not worth keeping, as when a package is missing. */
  work(box: Box): Promise<boolean>;
}

/** Makes layers once, and gives them. It gives none if they cannot be made: the checks then say what is missing. */
export function createWarmer(cacheDir: string): (site: Site, warming: Warming) => Promise<Layer[]> {
  const hopeless = new Set<string>();
  return async ({ sandbox, signal }, { name, inputs, ats, tools, files, sources, work }) => {
    const key = [inputs, [...files].sort(), sources?.live, sandbox.name];
    const layers = ats.map((at) => ({ at, from: layerFolder(cacheDir, name, [at, key]) }));
    const attempt = JSON.stringify([layers, Boolean(tools.network)]);
    if (hopeless.has(attempt)) return [];
    const unfinished = new SurefootError('setup', 'The layers are not whole.');
    try {
      await fillLayers(
        sandbox,
        { ...tools, project: sources?.dir ?? '', limits: buildLimits, signal },
        layers,
        async (box) => {
          for (const [path, text] of sources?.files ?? files) {
            // A model may look into a later box, and compiled code holds its source's texts.
            const masked = sources && !files.has(path) ? maskSecrets(text) : text;
            if (!sources || masked !== text) await box.write(path, masked);
          }
          if (!(await work(box))) throw unfinished;
        },
      );
      return layers;
    } catch (error) {
      if (error !== unfinished) throw error;
      hopeless.add(attempt);
      return [];
    }
  };
}

/** The user has agreed to install this project's packages, so a cache that lacks them may fetch them again. */
export const mayFetch = ({ packages }: Project): boolean => packages.some(({ status }) => status === 'installed');
