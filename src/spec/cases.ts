import type { Case, CaseStep } from '../core/evidence.js';
import { hashValue } from '../core/hash.js';
import type { Target } from '../core/task.js';
import { splitBlocks } from './blocks.js';
import { callsOf, exercises, fedText, isRequest, programArguments, showsTyping, withLauncher } from './shell.js';
import { type Entry, promptOf, readEntries, type Script, toScript, unshownFile } from './transcript.js';

const maxCases = 30;

/** The Tester's transcripts, one fenced block a case. `dropped` says which could not be used, and why. */
export function readTesterCases(reply: string, target: Target, examples: Case[]): { cases: Case[]; dropped: string[] } {
  const answer = reply.includes('</think>') ? reply.slice(reply.indexOf('</think>') + 8) : reply;
  const known = examples.map((example) => inputsOf(example, target));
  const seen = new Set<string>();
  const cases: Case[] = [];
  const dropped: string[] = [];
  for (const [index, block] of splitBlocks(answer)
    .filter(({ kind }) => kind === 'fenced')
    .entries()) {
    const title = /^# +(.+)/
      .exec(block.lines[0] ?? '')?.[1]
      ?.trim()
      .slice(0, 100);
    const drop = (reason: string): number => dropped.push(`${title ?? `Block ${index + 1}`}: ${reason}`);
    const prompt = promptOf(block.lines, target);
    const script = prompt ? toScript(readEntries(block.lines, prompt), target) : 'it has no line that starts with `$ `';
    if (typeof script === 'string') {
      drop(script);
      continue;
    }
    const inputs = inputsOf(script, target);
    const missing = script.steps.some(({ exit }) => exit) ? undefined : unshownFile(script, target);
    if (!block.closed) drop('its block is never closed, so its output may be cut short');
    else if (known.some((example) => inputs.every((input, at) => input === example[at]))) {
      drop('it repeats an example of the requirement');
    } else if (seen.has(inputs.join())) drop('it repeats an earlier case');
    else if (script.steps.some((step) => showsTyping(step, target))) {
      drop('it mixes what is typed with the output; give the input through a pipe or a here-document');
    } else if (missing) drop(`it needs ${missing}, whose content it does not show`);
    else if (cases.length === maxCases) drop(`only ${maxCases} cases are kept`);
    else {
      seen.add(inputs.join());
      const id = `case:${hashValue(script).slice(0, 6)}`;
      cases.push({ id, source: 'tester', title: title ?? titleOf(script, target), ...script });
    }
  }
  return { cases, dropped };
}

export function titleOf({ steps }: Script, target: Target): string {
  const line = steps.find(({ command }) => exercises(command, target))?.command.split('\n')[0] ?? '';
  return line.length > 70 ? `${line.slice(0, 69)}…` : line;
}

/** What each run of the program is given, however the shell line spells it. */
export function inputsOf({ files, steps }: Script, target: Target): string[] {
  const inputs: string[] = [];
  let setUp: unknown[] = [];
  for (const { command, stdin } of steps) {
    const before = inputs.length;
    for (const call of callsOf(command)) {
      const args = isRequest(call) ? call.words.filter((word) => word !== '-s') : programArguments(call, target);
      if (!args) continue;
      const fed = fedText(call, files, stdin)?.trimEnd() ?? command;
      const unnamed = Object.entries(files).filter(([path]) => !command.includes(path));
      const variables = command.match(/(?<=^|export )\w+=\S+/g);
      inputs.push(hashValue([args.map((word) => files[word] ?? word), fed, unnamed, variables, setUp]));
      setUp = [];
    }
    if (inputs.length === before) setUp.push([command, stdin]);
  }
  return inputs;
}

/** The case as a transcript, without a fence. */
export function renderCase({ files, steps }: Case): string {
  const shown = Object.entries(files).map(([path, text]) => `$ cat ${path}\n${ended(text)}`);
  const run = steps.map(
    (step) =>
      `$ ${renderCommand(step)}\n${ended(step.stdout ?? '')}${step.exit === undefined ? '' : `$ echo $?\n${step.exit}\n`}`,
  );
  return [...shown, ...run].join('').trimEnd();
}

export function renderCommand({ command, stdin }: CaseStep): string {
  if (stdin === undefined) return command;
  let marker = 'EOF';
  while (stdin.includes(marker)) marker += '_';
  const line = / \| /.test(command) ? command.replace(' | ', ` <<'${marker}' | `) : `${command} <<'${marker}'`;
  return `${line}\n${ended(stdin)}${marker}`;
}

function ended(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

const mostTrials = 5;
const succeeds: Entry = { command: 'echo $?', output: ['0'] };

/** Trials are inputs without outputs: each is one run of the program, after the lines that make its files. */
export function readTrials(reply: string, target: Target): Case[] {
  const lines = splitBlocks(reply)
    .filter(({ kind }) => kind === 'fenced')
    // The last line of a block that was cut off may be half a command.
    .flatMap(({ lines, closed }) => (closed ? lines : lines.slice(0, -1)))
    .map((line) => line.trim().replace(/^\$ /, ''))
    .filter((line) => line !== '');
  const trials = new Map<string, Case>();
  let entries: Entry[] = [];
  for (const command of lines) {
    const runs = exercises(withLauncher(command, target), target);
    if (runs || / > ?\S+$/.test(command)) entries.push({ command, output: [] });
    if (!runs) continue;
    const script = toScript([...entries, succeeds], target);
    entries = [];
    if (typeof script === 'string') continue;
    const id = `case:agreed-${hashValue(script).slice(0, 6)}`;
    trials.set(id, { id, source: 'tester', agreed: true, title: titleOf(script, target), ...script });
  }
  return [...trials.values()].slice(0, mostTrials);
}

export function withOutput(trial: Case, stdout: string): Case {
  const steps = trial.steps.map((step) => (step === trial.steps.at(-1) ? { ...step, stdout: `${stdout}\n` } : step));
  return { ...trial, steps };
}
