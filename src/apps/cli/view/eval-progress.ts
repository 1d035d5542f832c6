import { createLogUpdate } from 'log-update';
import type { Progress } from '../../../core/model.js';
import type { TaskResult } from '../../eval/results.js';
import type { EvalEvent } from '../../eval/schedule.js';
import type { Output } from '../command.js';
import { duration, fit, mark, number, plural } from './format.js';
import { barAmount } from './live.js';
import { isTerminal, oneLine, styleFor } from './style.js';

/** A line for each run that ends and, on a terminal, a foot that shows the runs in progress. */
export function watchEvaluation(
  stream: Output,
  env: NodeJS.ProcessEnv,
  now: () => number = Date.now,
): { show(event: EvalEvent | Progress): void; close(): void } {
  const style = styleFor(stream, env);
  const foot = isTerminal(stream, env) ? createLogUpdate(stream, { showCursor: true }) : undefined;
  const running = new Set<string>();
  let [total, kept, ended, began, due, bar] = [0, 0, 0, now(), 0, ''];

  const standing = (): string => {
    const left = ended > 0 && kept + ended < total ? `, about ${duration(Math.max(1000, due - now()))} left` : '';
    return `${number(kept + ended)}/${number(total)}${left}`;
  };
  const draw = (): void => {
    const line = running.size > 0 ? `${standing()}: ${[...running].join(', ')}` : bar;
    if (line) foot?.(fit(oneLine(line), (stream.columns || 80) - 1));
  };
  const say = (line: string): void => {
    foot?.clear();
    stream.write(`${line}\n`);
  };
  const end = (name: string, sign: string, text: string): void => {
    running.delete(name);
    ended++;
    due = now() + ((now() - began) / ended) * (total - kept - ended);
    say(`${sign} ${oneLine(`${name}: ${text}`)} ${style.dim(`[${standing()}]`)}`);
  };
  const timer = foot && setInterval(draw, 1000).unref();

  return {
    show(event) {
      if (event.type === 'planned') {
        [total, kept, ended, began, bar] = [event.total, event.kept, 0, now(), ''];
        say(`${plural(total - kept, 'run')} to do${kept > 0 ? `; ${number(kept)} done before` : ''}.`);
      } else if (event.type === 'started') running.add(nameOf(event));
      else if (event.type === 'result') {
        const { solved } = event.result;
        end(
          nameOf(event.result),
          mark(solved === null ? 'none' : solved ? 'good' : 'bad', style),
          outcome(event.result),
        );
      } else if (event.type === 'unfinished') end(nameOf(event), mark('doubt', style), `not scored. ${event.message}`);
      else if (event.type === 'notice') say(oneLine(event.message));
      else {
        if (!foot && !bar.startsWith(event.label)) say(oneLine(event.label));
        bar = `${event.label} ${barAmount(event)}`;
      }
      draw();
    },
    close() {
      clearInterval(timer);
      foot?.clear();
    },
  };
}

const nameOf = ({ arm, task }: { arm: string; task: string }): string => `${task} (${arm})`;

function outcome({ hidden, verdict, stop, promptTokens, completionTokens }: TaskResult): string {
  const checks = hidden ? `${hidden.passed} of ${hidden.total} hidden checks, ` : '';
  return `${checks}${verdict ? `verdict ${verdict}` : `stopped (${stop})`}, ${plural(promptTokens + completionTokens, 'token')}`;
}
