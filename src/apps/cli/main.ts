import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { messageOf, SurefootError } from '../../core/error.js';
import { withHome } from '../../core/paths.js';
import { type Cli, exitCodes, type Outcome, type Subcommand } from './command.js';
import { build } from './commands/build.js';
import { chains } from './commands/chains.js';
import { change, incident, undo } from './commands/change.js';
import { chat } from './commands/chat.js';
import { doctor } from './commands/doctor.js';
import { evalCommands } from './commands/eval.js';
import { hooks } from './commands/hooks.js';
import { init } from './commands/init.js';
import { issue } from './commands/issue.js';
import { judge } from './commands/judge.js';
import { mcp } from './commands/mcp.js';
import { prune } from './commands/prune.js';
import { resume } from './commands/resume.js';
import { review } from './commands/review.js';
import { runs } from './commands/runs.js';
import { show } from './commands/show.js';
import { studio } from './commands/studio.js';
import { offerTrust, trust } from './commands/trust.js';
import { verify } from './commands/verify.js';
import { worker } from './commands/worker.js';
import { paperCommands } from './papers/index.js';
import { problemText, safe, styleFor } from './view/style.js';

export const subcommands: Subcommand<never>[] = [
  build,
  change,
  chat,
  undo,
  verify,
  review,
  incident,
  issue,
  resume,
  runs,
  show,
  studio,
  hooks,
  mcp,
  ...evalCommands,
  judge,
  worker,
  prune,
  ...paperCommands,
  chains,
  doctor,
  init,
  trust,
];

/** Runs one command line and gives its exit code. */
export async function main(args: string[], cli: Cli): Promise<number> {
  const outcome = await dispatch(args, cli).catch((error: unknown) => failure(error, cli));
  if (!outcome) return exitCodes.ok;
  // Read from the words themselves, since a line that did not parse must answer in JSON too.
  const json = args.find((arg) => arg === '--json' || arg === '--') === '--json';
  const text = json && outcome.json ? toJson(outcome.json) : outcome.text;
  if (text) cli.stdout.write(`${text}\n`);
  if (outcome.problem) cli.stderr.write(`${outcome.problem}\n`);
  return outcome.exit ?? exitCodes.ok;
}

async function dispatch(args: string[], cli: Cli): Promise<Outcome | undefined> {
  const { version, description } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));
  const program = new Command('surefoot')
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => cli.stdout.write(text),
      writeErr: (text) => cli.stderr.write(text),
      outputError: () => {},
    })
    .addHelpText('after', '\nExample:\n  surefoot build "A command that counts the words in a file"');
  let outcome: Outcome | undefined;
  for (const subcommand of subcommands) {
    const command = program.command(subcommand.name);
    subcommand.define(command);
    command.option('--json', 'print one JSON object on stdout').action(async () => {
      if (!subcommand.readsJournalOnly) await import('../../papers/index.js');
      expandHome(command, cli.env);
      await offerTrust(cli, command);
      outcome = await subcommand.run(cli, command.args, command.opts<never>());
    });
  }
  await program.parseAsync(args, { from: 'user' });
  return outcome;
}

function expandHome(command: Command, env: NodeJS.ProcessEnv): void {
  for (const option of command.options.filter(({ flags }) => /\b(dir|file|path)>/.test(flags))) {
    const value: unknown = command.getOptionValue(option.attributeName());
    const expanded = (one: unknown): unknown => (typeof one === 'string' ? withHome(one, env) : one);
    if (value)
      command.setOptionValue(option.attributeName(), Array.isArray(value) ? value.map(expanded) : expanded(value));
  }
}

function failure(thrown: unknown, cli: Cli): Outcome | undefined {
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return undefined;
  const error = thrown instanceof CommanderError ? usageError(thrown) : (installError(thrown) ?? thrown);
  const expected = error instanceof SurefootError;
  const stop = expected
    ? { kind: error.kind, message: error.message, hint: error.hint }
    : { kind: 'crashed', message: messageOf(error), hint: 'This is a fault in Surefoot. Please report it.' };
  const trace = !expected && error instanceof Error ? `\n${safe(error.stack ?? '')}` : '';
  return {
    json: { error: stop },
    text: '',
    problem: problemText('Error', stop, styleFor(cli.stderr, cli.env)) + trace,
    exit: stop.kind === 'usage' ? exitCodes.usage : exitCodes.stopped,
  };
}

function usageError({ code, message }: CommanderError): SurefootError {
  const [problem = '', suggestion] = message.replace(/^error: /, '').split('\n');
  const hint =
    code === 'commander.excessArguments'
      ? 'Put text with spaces in quotes.'
      : (suggestion?.replace(/^\(|\)$/g, '') ?? 'Add --help to see the usage.');
  return new SurefootError('usage', code === 'commander.help' ? 'No command was given.' : problem, { hint });
}

function installError(error: unknown): SurefootError | undefined {
  if (!/^(ERR_)?MODULE_NOT_FOUND$/.test(Object(error).code)) return undefined;
  return new SurefootError('setup', `The installation is incomplete: ${messageOf(error).split('\n')[0]}`, {
    hint: "Install Surefoot again, without --omit=optional: that flag also leaves out SQLite's and the compiler's binaries.",
  });
}

/** JSON.stringify leaves the C1 and direction controls as they are, and a terminal would obey them. */
function toJson(value: object): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped);
}
