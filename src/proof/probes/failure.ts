import type { Exit } from '../../sandbox/sandbox.js';
import { limits } from '../detail.js';
import { lastLines, type Outcome, type ProbeInput } from './probe.js';

/** Errors that come from what a box lacks, and so show nothing about the program. */
const boxLacks = [
  {
    what: 'the network',
    says: /Temporary failure in name resolution|Name or service not known|Network is unreachable|EAI_AGAIN|ENOTFOUND|ENETUNREACH/,
  },
  {
    what: 'a real terminal',
    says: /curses\.error: (setupterm|\w*cbreak|endwin|curs_set)|Inappropriate ioctl for device|setRawMode is not a function/,
  },
  { what: 'a display', says: /no display name and no \$DISPLAY/ },
];

/** A `not-run` outcome if the surroundings, not the program, are why it ended. */
export function blameSurroundings({ project }: ProbeInput, exit: Exit): Outcome | null {
  const said = lastLines(exit.stderr, 30);
  const notRun = (detail: string): Outcome => ({ status: 'not-run', detail });
  if (/No module named '_tkinter'|libtk[\d.]*\.so|install the python3-tk/.test(said)) {
    return notRun('This Python has no Tk. Install it, for example with `sudo apt-get install python3-tk`.');
  }
  const absent = project.packages.filter(({ status }) => status === 'declined' || status === 'failed');
  if (absent.length > 0 && /No module named|Cannot find (module|package) '[^./]/.test(said)) {
    return notRun(`It needs packages that are not installed: ${absent.map(({ name }) => name).join(', ')}.`);
  }
  const lack = boxLacks.find(({ says }) => says.test(said));
  return lack ? notRun(`It needs ${lack.what}, which this check does not provide.`) : null;
}

/** `when` begins the sentence, such as "At start". */
export function failure(input: ProbeInput, exit: Exit, when: string): Outcome {
  const crash = input.toolchain.crash(exit, input.project);
  if (exit.limit) {
    const { errorType, detail } = limits[exit.limit];
    return { status: 'fail', errorType, detail: `${when}, the program reached a limit. ${detail}` };
  }
  const ending = exit.code === null ? 'was ended by a signal' : `exited with code ${exit.code}`;
  return {
    status: 'fail',
    detail: `${when}, the program ${crash ? `raised ${crash.errorType}` : ending}.`,
    said: exit.stderr.trim() ? exit.stderr : exit.stdout,
    errorType: 'error-exit',
    ...crash,
  };
}
