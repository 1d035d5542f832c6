import type { ProgramKind } from '../core/task.js';

/** What holds for each kind of program in any language. A language adds its own words where they are sharper. */
export const generalRules: Record<ProgramKind, string[]> = {
  command: [
    'Take the values that the requirement calls arguments from the command line.',
    'Read standard input only if the requirement says that data comes from it.',
    'Never prompt the user.',
    'Print exactly the output that is asked for, with no labels or extra text.',
    'Import everything that you use.',
  ],
  interactive: [
    'Talk to the user in the terminal: say what can be typed, then read a line.',
    'On input that makes no sense, say so and ask again.',
    'Offer a way to quit, and end quietly when the input ends.',
  ],
  window: [
    'Open the window at start, with no arguments and no terminal input, and keep it open until the user closes it.',
    'Connect every control and key to working code.',
    'Draw with shapes and text: load no image, sound or font file that the project does not hold.',
  ],
  server: [
    'Listen on 127.0.0.1, on the port that the requirement names; if it names none, on the port in the PORT environment variable, or else 8000.',
    'Start with no arguments, with no debug mode or reloader, and keep running.',
    'Use exactly the routes, status codes and field names that are asked for.',
    'Create any database or data file at start if it is missing.',
    'Answer a bad request with a 4xx status, and never crash on one.',
  ],
  page: [
    'The page must work as plain files in a browser, with no build step and no server code.',
    'Load nothing from the network, and name only files that you write.',
    'Run scripts after the elements that they use exist.',
    'Connect every control to working code, and show results in the page itself.',
  ],
};
