// Writes docs/reference.md from the commands, the settings' and the chains' schemas, and action.yml: npm run reference
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { parse } from 'yaml';
import { z } from 'zod';
import '../src/papers/index.js';
import { dialogueVariables } from '../src/agent/inception.js';
import { addRunFlags } from '../src/apps/cli/flags.js';
import { subcommands } from '../src/apps/cli/main.js';
import { conditionNames } from '../src/chain/conditions.js';
import { dialogueFields, stepFields } from '../src/chain/fields.js';
import { shippedChains } from '../src/chain/load.js';
import { memoryVariables } from '../src/chain/memory.js';
import { allTools, chainExtensions, stepKinds } from '../src/chain/registry.js';
import { chainSchema } from '../src/chain/schema.js';
import { settingDescription, settingNames } from '../src/settings/schema.js';

const code = (text) => `\`${text}\``;
const list = (names) => names.map(code).join(', ');
const isAlike = (one) => (other) => one.flags === other.flags && one.description === other.description;
/** Outside backticks, Markdown would take `<name>` for a tag. Anywhere, it takes `|` for the end of a cell. */
const cell = (text) => (text.startsWith('`') ? text : text.replaceAll('<', '&lt;')).replaceAll('|', '\\|');
const row = (cells) => `| ${cells.map(cell).join(' | ')} |`;
const table = (head, rows) => (rows.length > 0 ? [head, head.map(() => '---'), ...rows].map(row).join('\n') : '');
const source = (path) => `[${path.split('/').at(-1)}](../${path})`;

function defined(name, define) {
  const command = new Command(name);
  define(command);
  return command;
}

const runFlags = defined('run', addRunFlags).options;
const commands = subcommands.map(({ name, define }) => defined(name, define));
const takesRunFlags = ({ options }) => runFlags.every((flag) => options.some(isAlike(flag)));

/** Of an option or an argument. */
function meaning({ description, argChoices, defaultValue }) {
  const usual = ['string', 'number'].includes(typeof defaultValue) ? `default: ${defaultValue}` : '';
  const notes = [argChoices?.join(' | '), usual].filter(Boolean).join('; ');
  return notes ? `${description} (${notes})`.trim() : description;
}

function settingsTables() {
  const { options } = commands.find((command) => command.name() === 'build');
  const flagless = settingNames().filter((name) => !options.some((option) => option.attributeName() === name));
  const described = flagless.map((name) => {
    if (!settingDescription(name)) throw new Error(`The setting ${name} has no flag, so its schema needs .describe().`);
    return [code(name), settingDescription(name)];
  });
  const ofBuild = settingNames().filter(
    (name) => !flagless.includes(name) && !runFlags.some((option) => option.attributeName() === name),
  );
  return [
    `These flags go with ${list(commands.filter(takesRunFlags).map((command) => command.name()))}. ` +
      'Each is also a [setting](settings.md): `--max-cost` is `maxCost` or `SUREFOOT_MAX_COST`, and `--role-model` is `roles`. ' +
      `So are ${list(ofBuild)}, as for \`build\`.`,
    table(
      ['Flag', 'Meaning'],
      runFlags.map((option) => [code(option.flags), meaning(option)]),
    ),
    table(['Setting only', 'Meaning'], described),
  ];
}

/** A flag or an argument is explained at the first command that has it. Later ones only name the flag. */
function commandSection(command, index) {
  const earlier = commands.slice(0, index);
  const firstWith = (option) => earlier.find(({ options }) => options.some(isAlike(option)));
  const own = command.options.filter((option) => !takesRunFlags(command) || !runFlags.some(isAlike(option)));
  const borrowed = [...new Set(own.map(firstWith))].filter(Boolean).map((other) => {
    const flags = own.filter((option) => firstWith(option) === other).map(({ long }) => long);
    return `As for ${other.name()}: ${list(flags)}.`;
  });
  const explained = earlier.flatMap((other) => other.registeredArguments);
  const entries = [
    ...command.registeredArguments.filter((one) => !explained.some(isAlike(one))).map((one) => [one.name(), one]),
    ...own.filter((one) => !firstWith(one)).map((one) => [one.flags, one]),
  ];
  return [
    `### ${code(`${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim())}`,
    [`${command.description().replace(/^./, (first) => first.toUpperCase())}.`, ...borrowed].join(' '),
    entries.map(([name, one]) => `- ${code(name)}: ${meaning(one).replaceAll('<', '&lt;')}`).join('\n'),
  ];
}

/** The keys of a schema's shape, each with its choices or its default. */
function keys(shape) {
  return Object.entries(shape)
    .map(([name, schema]) => {
      const { default: usual, enum: choices } = z.toJSONSchema(schema, { unrepresentable: 'any' });
      const values = choices ? [...new Set([usual ?? [], choices].flat())] : [usual ?? []].flat();
      const shown = values.filter((value) => value && typeof value !== 'object');
      return code(name) + (shown.length > 0 ? ` (${shown.join(', ')})` : '');
    })
    .join(', ');
}

function chainSection() {
  const without = (shape, common) =>
    Object.fromEntries(Object.entries(shape).filter(([key, schema]) => key !== 'kind' && common[key] !== schema));
  const kinds = [...stepKinds].map(([name, { schema, holdsSteps }]) => {
    if (!schema.description) throw new Error(`The schema of the step kind ${name} needs .describe().`);
    const own = [keys(without(schema.shape, dialogueFields)), holdsSteps && code('steps')].filter(Boolean).join(', ');
    return [code(name) + ('assistant' in schema.shape ? ' †' : ''), schema.description, own];
  });
  const ofDialogues = Object.assign({}, dialogueFields, ...chainExtensions.map((one) => one.dialogueFields));
  return [
    `[A guide](chains.md) explains the format. Shipped: ${list(shippedChains())}.`,
    table(['Step kind', 'Does', 'Own keys (default first)'], kinds),
    'The linked files say what each of these names means.',
    [
      `The file (${source('src/chain/schema.ts')}): ${list(Object.keys(chainSchema().shape))}`,
      `Every step: \`kind\`, ${keys(stepFields)}`,
      `† Dialogues (${source('src/chain/fields.ts')}): ${keys(without(ofDialogues, stepFields))}`,
      `Tools: ${list(allTools().map(({ name }) => name))}`,
      `Conditions (${source('src/chain/conditions.ts')}): ${list(conditionNames.toSorted())}`,
      `Variables (${source('src/chain/memory.ts')}, ${source('src/agent/inception.ts')}): ${list([...memoryVariables, ...dialogueVariables])}`,
    ]
      .map((line) => `- ${line}`)
      .join('\n'),
  ];
}

function actionSection() {
  const { inputs, outputs } = parse(readFileSync(new URL('../action.yml', import.meta.url), 'utf8'));
  const usual = (value = '') => (/^[^$]/.test(value) ? ` (${value})` : '');
  const named = Object.entries(inputs).map(([name, input]) => code(name) + usual(input.default));
  return `${source('action.yml')} describes the inputs, ${named.join(', ')}, and the outputs, ${list(Object.keys(outputs))}.`;
}

export function reference() {
  const blocks = [
    '<!-- Written by "npm run reference". Edit the definitions, not this page. -->',
    '# Commands and settings',
    'Every command takes `--help` and `--json`. [Formats and limits](formats.md) has the exit codes and the JSON.',
    '## Settings',
    ...settingsTables(),
    '## Commands',
    ...commands.flatMap(commandSection),
    '## Chains',
    ...chainSection(),
    '## The Action',
    actionSection(),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(new URL('../docs/reference.md', import.meta.url), reference());
