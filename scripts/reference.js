// Writes docs/reference.md from the commands, the settings' schema, action.yml and the chains: npm run reference
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Command, Help } from 'commander';
import { parse } from 'yaml';
import '../src/papers/index.js';
import { addRunFlags } from '../src/apps/cli/flags.js';
import { subcommands } from '../src/apps/cli/main.js';
import { loadChain, shippedChains } from '../src/chain/load.js';
import { settingDescription, settingNames } from '../src/settings/schema.js';

const help = new Help();
const code = (text) => (text ? `\`${text}\`` : '');
const isAlike = (one) => (other) => one.flags === other.flags && one.description === other.description;
/** Markdown would take `<name>` for a tag, and `|` for the end of a cell. */
const cell = (text) => (text.startsWith('`') ? text : text.replaceAll('<', '&lt;')).replaceAll('|', '\\|');
const row = (cells) => `| ${cells.map(cell).join(' | ')} |`;
const table = (head, rows) => (rows.length > 0 ? [head, head.map(() => '---'), ...rows].map(row).join('\n') : '');

function defined(name, define) {
  const command = new Command(name);
  define(command);
  return command;
}

const runFlags = defined('run', addRunFlags).options;
const commands = subcommands.map(({ name, define }) => defined(name, define));

function settingsTable() {
  const { options } = commands.find((command) => command.name() === 'build');
  const settings = settingNames().map((name) => {
    const option = options.find((one) => one.attributeName() === name);
    const meaning = option ? help.optionDescription(option) : settingDescription(name);
    if (!meaning) throw new Error(`The setting ${name} has no flag, so its schema needs .describe().`);
    return [code(name), code(option?.flags), meaning];
  });
  const others = runFlags.filter((option) => !settingNames().includes(option.attributeName()));
  return table(
    ['Setting', 'Flag', 'Meaning'],
    [...settings, ...others.map((option) => ['', code(option.flags), help.optionDescription(option)])],
  );
}

/** A flag is explained at the first command that has it, and named at the others. */
function commandSection(command, index) {
  const takesAll = runFlags.every((flag) => command.options.some(isAlike(flag)));
  const own = command.options.filter((option) => !takesAll || !runFlags.some(isAlike(option)));
  const firstWith = (option) => commands.slice(0, index).find(({ options }) => options.some(isAlike(option)));
  const borrowed = [...new Set(own.map(firstWith))].filter(Boolean).map((earlier) => {
    const flags = own.filter((option) => firstWith(option) === earlier).map(({ long }) => code(long));
    return `As for [${earlier.name()}](#${earlier.name()}): ${flags.join(', ')}.`;
  });
  const usage = code(`surefoot ${command.name()} ${command.usage()}`);
  const shared = takesAll ? ['It takes the [flags of the settings](#settings).'] : [];
  return [
    `### ${command.name()}`,
    [`${usage}: ${command.description()}.`, ...shared, ...borrowed].join(' '),
    table(
      ['Argument or flag', 'Meaning'],
      [
        ...command.registeredArguments.map((argument) => [code(argument.name()), help.argumentDescription(argument)]),
        ...own.filter((one) => !firstWith(one)).map((one) => [code(one.flags), help.optionDescription(one)]),
      ],
    ),
  ];
}

function actionTables() {
  const { inputs, outputs } = parse(readFileSync(new URL('../action.yml', import.meta.url), 'utf8'));
  const literal = (value = '') => (value.startsWith('$') ? '' : code(value));
  return [
    table(
      ['Input', 'Default', 'Meaning'],
      Object.entries(inputs).map(([name, input]) => [code(name), literal(input.default), input.description]),
    ),
    table(
      ['Output', 'Meaning'],
      Object.entries(outputs).map(([name, { description }]) => [code(name), description]),
    ),
  ];
}

export function reference() {
  const blocks = [
    '<!-- Written by "npm run reference". Edit the definitions, not this page. -->',
    '# Commands and settings',
    'Every command takes `--help` and `--json`. [Formats and limits](formats.md) has the exit codes and the JSON.',
    commands.map((command) => `[${command.name()}](#${command.name()})`).join(', '),
    '## Settings',
    'A setting is given as a flag, as a variable (`maxCost` is `SUREFOOT_MAX_COST`) or in `surefoot.yaml`: see [Settings](settings.md).\n' +
      '`chain`, `language` and `testCmd` are flags only of the commands that list them.',
    settingsTable(),
    '## Commands',
    ...commands.flatMap(commandSection),
    '## The Action',
    ...actionTables(),
    '## Shipped chains',
    table(
      ['Chain', 'What it is'],
      shippedChains().map((name) => [code(name), loadChain(name, '.').description]),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(new URL('../docs/reference.md', import.meta.url), reference());
