import { appIn } from '../../toolchains/javascript/package-file.js';
import type { Bench, Heading } from '../bench.js';
import { probePage } from './page.js';
import type { Outcome } from './probe.js';
import { probeServer } from './server.js';
import { probeTerminal } from './terminal.js';
import { probeWindow } from './window.js';

export const probeHeading: Heading = {
  id: 'probe:start',
  kind: 'start',
  source: 'probe',
  title: 'The program starts',
  compares: false,
};

/** Starts the program in a fresh box, as its kind is started, and says what that showed. */
export async function probeStart(bench: Bench): Promise<Outcome> {
  const { target, project, toolchain } = bench;
  const { kind } = target;
  const entry = project.files.get(project.entry);
  if (!entry?.trim()) {
    const detail = `${project.entry} is ${entry === undefined ? 'missing' : 'empty'}.`;
    return { status: 'fail', errorType: 'no-program', detail };
  }
  if (kind === 'page') return probePage(bench);
  const argv = toolchain.start(project);
  if (!argv) return { status: 'not-run', detail: 'No command is known that starts this program.' };
  if (kind === 'window') return probeWindow(bench, argv);
  if (kind !== 'server') return probeTerminal(bench, argv);
  const served = await probeServer(bench);
  // An existing project may serve its front end in some other way.
  return served.status === 'pass' && !project.live && appIn(project.files) ? probePage(bench) : served;
}
