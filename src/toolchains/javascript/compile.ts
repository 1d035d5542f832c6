import { compileFunction, Script } from 'node:vm';
import { execa } from 'execa';
import type { Problem } from '../language.js';

type Style = 'module' | 'commonjs' | 'script';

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

interface Source {
  path: string;
  text: string;
  style: Style;
}

const sift = `
const texts = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const compiles = (text) => { try { return Boolean(new (require('node:vm').SourceTextModule)(text)); } catch { return false; } };
console.log(JSON.stringify(texts.map(compiles)));
`;

/** Only `node --check` gives a module's faulty line, at a process a file, so one process first finds the sound ones. */
async function soundModules(sources: Source[]): Promise<Set<Source>> {
  const modules = sources.filter(({ style }) => style === 'module');
  if (modules.length < 2) return new Set();
  const input = JSON.stringify(modules.map(({ text }) => text));
  const { stdout } = await execa(process.execPath, ['--experimental-vm-modules', '-e', sift], {
    input,
    env: { NODE_OPTIONS: '' },
  });
  const compiles: boolean[] = JSON.parse(stdout);
  return new Set(modules.filter((_, index) => compiles[index]));
}

/** Asks the engine itself, which compiles each text and runs none of it. */
export async function syntaxErrors(sources: Source[]): Promise<Problem[]> {
  const sound = await soundModules(sources);
  const problems: Problem[] = [];
  for (const { path, text, style } of sources.filter((each) => !sound.has(each))) {
    const report = await complaint(text, style);
    const message = /^SyntaxError: (.*)/m.exec(report)?.[1];
    const line = Number(/\[stdin\]:(\d+)/.exec(report)?.[1] ?? 1);
    if (message) problems.push({ path, line, message, errorType: 'SyntaxError' });
  }
  return problems;
}
