import type { Command } from 'commander';
import type { ChangeOptions } from '../../../run/start/change.js';
import { queueOptions } from '../../worker/options.js';
import type { Subcommand } from '../command.js';
import { addAttachFlag, addRunFlags, type RunFlags } from '../flags.js';

type ChangeFlags = RunFlags &
  Pick<ChangeOptions, 'repo' | 'after' | 'apply' | 'branch' | 'editTests'> & { file?: string; key?: string };

function addChangeFlags(command: Command): void {
  command
    .option('--repo <dir>', 'the project; by default the one around the working folder')
    .option('--apply', 'write the change in place instead of making a branch')
    .option('--branch <name>', "the new branch's name")
    .option('--no-branch', 'write a patch and nothing else')
    .option('-o, --out <dir>', 'the folder for the patch and notes; it must be new or empty')
    .option('--key <text>', 'with a queue: submitting twice with one key makes one run')
    .option('--test-cmd <command>', "the project's tests, instead of those that are found")
    .option('--edit-tests', "allow changes to the project's tests")
    .option('--chain <name|path>', 'another chain, such as change-single or a YAML file');
  addAttachFlag(command);
  addRunFlags(command);
}

export const change: Subcommand<ChangeFlags> = {
  name: 'change',
  define(command) {
    command
      .description('change an existing project, on a new branch or as a patch')
      .argument('[request]', 'what to change, in your own words')
      .option('-f, --file <path>', 'read the request from a file; - is standard input')
      .option('--after <run>', 'go on from a finished build or change, and deliver where it did');
    addChangeFlags(command);
  },
  async run(cli, [argument], { file, key, repo, after, apply, branch, editTests, ...flags }) {
    const own = { repo, after, apply, branch, editTests, ...queueOptions(cli.env, { key }) };
    const { readRequirement } = await import('../requirement.js');
    const request = await readRequirement(cli, argument, file);
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../../run/start/change.js')]);
    return attend(cli, flags, (options) => library.change(request, { ...options, ...own }));
  },
};

export const undo: Subcommand = {
  name: 'undo',
  define(command) {
    command
      .description('take a change back, and keep what was done since')
      .argument('<run>', "the run's id, or the start of it");
  },
  async run({ env }, [run = '']) {
    const [library, { safe }] = await Promise.all([import('../../../run/turns.js'), import('../view/style.js')]);
    const undone = await library.undo(run, { env });
    return { json: undone, text: safe(undone.message) };
  },
};

export const incident: Subcommand<ChangeFlags> = {
  name: 'incident',
  define(command) {
    command
      .description('find the cause of a failure from its log or stack trace, and mend it')
      .argument('[log]', 'the log or the stack trace itself')
      .option('-f, --file <path>', 'read it from a file; - is standard input');
    addChangeFlags(command);
  },
  async run(cli, [argument], { file, key, repo, apply, branch, editTests, ...flags }) {
    const own = { repo, apply, branch, editTests, ...queueOptions(cli.env, { key }) };
    const { readLog } = await import('../log.js');
    const log = await readLog(cli, argument, file);
    const [{ attend }, library] = await Promise.all([import('../attend.js'), import('../../../run/start/incident.js')]);
    return attend(cli, flags, (options) => library.incident(log, { ...options, ...own }));
  },
};
