import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type CliSetup, runCli } from './cli.js';
import { type Respond, startOpenAiServer } from './openai-server.js';

export const program = (code: string): string => `main.py\n\`\`\`python\n${code}\n\`\`\`\n`;
const greeter = program('print("hello")');
export const withExample = 'A Python command that greets.\n\n```\n$ python main.py\nhello\n```\n';

/** A folder, a home and a scripted server. OLLAMA_HOST points at that server, so that nothing else is ever called. */
export async function desk(respond: Respond = () => greeter, key?: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-cli-'));
  const server = await startOpenAiServer(respond, { key });
  onTestFinished(async () => {
    await server.close();
    rmSync(cwd, { recursive: true });
  });
  const home = join(cwd, 'home');
  const env = { PATH: process.env.PATH, SUREFOOT_HOME: home, OLLAMA_HOST: server.url };
  const model = ['--model', 'openai:scripted', '--base-url', server.url];
  const run = (args: string[], more: Partial<CliSetup> = {}) =>
    runCli(args, { cwd, ...more, env: { ...env, ...more.env } });
  const build = (args: string[], more?: Partial<CliSetup>) =>
    run(['build', '--chain', 'single', ...model, ...args], more);
  const change = (request: string, repo: string, ...flags: string[]) =>
    run(['change', request, '--repo', repo, '--json', ...model, ...flags]);
  return { cwd, home, server, model, run, build, change };
}
