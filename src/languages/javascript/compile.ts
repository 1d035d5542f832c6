import { compileFunction, Script } from 'node:vm';
import { execa } from 'execa';
import type { Problem } from '../language.js';

export type Style = 'module' | 'commonjs' | 'script';

async function complaint(text: string, style: Style): Promise<string> {
  if (style === 'module') {
    const options = { input: text, reject: false, env: { NODE_OPTIONS: '' }, timeout: 60_000 };
    return (await execa(process.execPath, ['--check', '--input-type=module'], options)).stderr;
  }
  try {
    if (style === 'script') new Script(text, { filename: '[stdin]' });
    else compileFunction(text, ['exports', 'require', 'module', '__filename', '__dirname'], { filename: '[stdin]' });
    return '';
  } catch (error) {
    return error instanceof Error ? (error.stack ?? '') : '';
  }
}

/** Asks the engine itself, which compiles the text and runs none of it. */
export async function syntaxError(path: string, text: string, style: Style): Promise<Problem[]> {
  const report = await complaint(text, style);
  const message = /^SyntaxError: (.*)/m.exec(report)?.[1];
  const line = Number(/\[stdin\]:(\d+)/.exec(report)?.[1] ?? 1);
  return message ? [{ path, line, message, errorType: 'SyntaxError' }] : [];
}
