import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { SurefootError } from '../../core/error.js';
import { inScratch } from '../../project/scratch.js';
import { brief } from '../printed.js';

export interface Diagnostic {
  path: string;
  line: number;
  column: number;
  code: number;
  message: string;
}

export function packageDir(name: string): string {
  return dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
}

function optionsFor(host: 'node' | 'browser'): object {
  const shared = {
    allowJs: true,
    checkJs: true,
    noEmit: true,
    strict: false,
    skipLibCheck: true,
    target: 'esnext',
    module: 'preserve',
    jsx: 'preserve',
    allowImportingTsExtensions: true,
    experimentalDecorators: true,
  };
  // A page's scripts share their globals; each of Node's files has its own.
  return host === 'node'
    ? {
        ...shared,
        lib: ['esnext'],
        moduleDetection: 'force',
        types: ['node'],
        typeRoots: [dirname(packageDir('@types/node'))],
      }
    : { ...shared, lib: ['esnext', 'dom'], moduleDetection: 'legacy', types: [] };
}

/** Checks copies of the sources under our own settings, with the comments that steer the compiler disarmed. */
export async function tsc(
  sources: [string, string][],
  host: 'node' | 'browser',
  syntaxOnly = false,
): Promise<Diagnostic[]> {
  if (sources.length === 0) return [];
  return inScratch(async (root) => {
    for (const [path, text] of sources) {
      await mkdir(dirname(join(root, 'code', path)), { recursive: true });
      await writeFile(
        join(root, 'code', path),
        text.replaceAll('@ts-', ' ts-').replaceAll('<reference ', ' reference '),
      );
    }
    const files = sources.map(([path]) => `code/${path}`);
    await writeFile(join(root, 'tsconfig.json'), JSON.stringify({ compilerOptions: optionsFor(host), files }));
    const args = [
      join(packageDir('typescript'), 'bin/tsc'),
      '-p',
      '.',
      '--pretty',
      'false',
      ...(syntaxOnly ? ['--noCheck'] : []),
    ];
    const { failed, all } = await execa(process.execPath, args, {
      cwd: root,
      reject: false,
      all: true,
      timeout: 180_000,
    });
    const found = [...all.matchAll(/^code\/(.+?)\((\d+),(\d+)\): error TS(\d+): (.*)/gm)];
    if (failed && found.length === 0) {
      throw new SurefootError('setup', `The TypeScript compiler did not finish: ${brief(all, 300)}`, {
        hint: 'Resume the run. If it stops again, reinstall Surefoot.',
      });
    }
    return found.map(([, path = '', line, column, code, message = '']) => ({
      path,
      line: Number(line),
      column: Number(column),
      code: Number(code),
      message: message.replaceAll(`${root}/code/`, './'),
    }));
  });
}
