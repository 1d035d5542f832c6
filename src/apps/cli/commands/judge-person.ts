import { createInterface } from 'node:readline';
import type { Judge } from '../../eval/judging/index.js';
import type { Cli } from '../command.js';
import { showingText } from '../view/judge.js';
import { styleFor } from '../view/style.js';

const question = 'Which is better? 1, 2, t (tie), s (skip) or q (quit): ';
const answers = new Map<string, Awaited<ReturnType<Judge['rule']>>>([
  ['1', { choice: 'first' }],
  ['2', { choice: 'second' }],
  ['t', { choice: 'tie' }],
  ['s', 'skip'],
  ['q', 'stop'],
]);

/** The person at the terminal as a judge. The end of input is the same as quitting. */
export function askPerson(cli: Cli, name: string, signal: AbortSignal): Judge & { close(): void } {
  // Not in raw mode, so that Ctrl-C stays a signal.
  const reader = createInterface({ input: cli.stdin, terminal: false, signal });
  const lines = reader[Symbol.asyncIterator]();
  return {
    name: name ? `person:${name}` : 'person',
    bothOrders: false,
    close: () => reader.close(),
    async rule(showing) {
      cli.stderr.write(showingText(showing, styleFor(cli.stderr, cli.env)));
      for (;;) {
        cli.stderr.write(question);
        const { done, value } = await lines.next();
        if (done) cli.stderr.write('\n');
        signal.throwIfAborted();
        const answer = done ? 'stop' : answers.get(value.trim().toLowerCase());
        if (answer) return answer;
      }
    },
  };
}
