import { posix } from 'node:path';
import type { Files } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import type { Box, Exit } from '../../sandbox/sandbox.js';
import type { Guide, Project } from '../language.js';
import { pageFrameworksIn } from '../requested.js';
import { browserTestGuide } from '../web/browser.js';
import { appIn, packageOf } from './package-file.js';

const buildMs = 600_000;
const generated = ['next', 'react', 'vue', 'svelte', 'vite', 'tailwind'];

/** The frameworks that a web app is to be made with, by the spec or else by the requirement's words. */
export function stackOf({ framework = '' }: Target, requirement: string): string[] {
  const asked = pageFrameworksIn(requirement);
  return generated.filter((name) => asked.includes(name) || new RegExp(`\\b${name}(?:js|css)?\\b`).test(framework));
}

export function packagesOf(stack: string[]): string[] {
  const named = stack.filter((name) => name !== 'vite').map((name) => (name === 'tailwind' ? 'tailwindcss' : name));
  return [stack.includes('next') ? 'create-next-app' : 'create-vite', ...named, '@playwright/test'];
}

/** An app is checked in the form in which it is delivered: as its production build. */
export async function buildApp(box: Box, { files }: Project): Promise<Exit | undefined> {
  const cwd = appIn(files);
  const exit =
    cwd === undefined ? undefined : await box.run({ argv: ['npm', 'run', '--silent', 'build'], cwd, timeMs: buildMs });
  return exit && exit.code !== 0 ? { ...exit, stdout: '', stderr: exit.stdout + exit.stderr } : undefined;
}

/** What serves the production build. */
export function serveApp(files: Files, dir: string): string[] {
  const { scripts } = packageOf(files, dir);
  // Many projects start their development server under this name.
  const serves = scripts.start && !/^(?:vite(?! preview)|next dev)/.test(scripts.start);
  const line = serves ? 'npm start' : scripts.build?.includes('next') ? 'next start' : 'vite preview';
  return ['sh', '-c', `cd "$0" && PATH="$PWD/node_modules/.bin:$PATH" ${line}`, dir];
}

export const appGuide: NonNullable<Guide['ofProject']> = (files) => {
  const dir = appIn(files);
  if (dir === undefined) return undefined;
  const { dependencies } = packageOf(files, dir);
  const server = dependencies.next
    ? 'Keep server code in route handlers and server actions. The build must need no database and no network.'
    : 'If it needs a back end, write that in Node, let it serve the built files in dist and listen on the port in PORT, and make it the start script.';
  return {
    rules: [
      'The project is set up and its packages are installed: keep its settings, and install whatever else you import.',
      '`npm run build && npm start` must serve the finished app, with no error of types or of the linter. Without an address, `browse` builds and starts it for you.',
      server,
      'Load no font, script or image from the network. Give every control a role and a name. Unless another database is asked for, what a server stores goes in SQLite; another is reached by DATABASE_URL or REDIS_URL, and its tables are created at first use.',
    ],
    tests: `${browserTestGuide(files.has(posix.join(dir, 'tsconfig.json')) ? 'ts' : 'js', '/')} What a server stores outlives a run of the tests, so give accounts and the like new names each time.`,
  };
};
