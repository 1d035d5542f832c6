import type { Exit } from '../../sandbox/sandbox.js';
import { lastLines, type Outcome, type ProbeInput } from './probe.js';

const overLimit: Record<NonNullable<Exit['limit']>, string> = {
  time: 'ran out of time',
  memory: 'used more memory than the limit',
  processes: 'started more processes than the limit',
  output: 'printed without end',
  disk: 'wrote more to disk than the limit',
};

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
  const said = exit.limit === 'output' ? '' : lastLines(exit.stderr.trim() ? exit.stderr : exit.stdout);
  let what = exit.code === null ? 'was ended by a signal' : `exited with code ${exit.code}`;
  if (crash) what = `raised ${crash.errorType}`;
  if (exit.limit) what = overLimit[exit.limit];
  const capped = exit.limit && (exit.limit === 'time' ? 'timeout' : `${exit.limit}-limit`);
  return {
    status: 'fail',
    detail: `${when}, the program ${what}${said ? `:\n${said}` : '.'}`,
    errorType: capped ?? crash?.errorType ?? 'error-exit',
    ...(crash && { locations: crash.locations }),
  };
}
