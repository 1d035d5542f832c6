import type { Command } from 'commander';
import type { Subcommand } from '../command.js';
import { calibrate } from './calibrate.js';
import { experience } from './experience.js';
import { learn } from './learn.js';
import { score } from './score.js';

// The papers' side of the command line. It loads none of their code, so that `--help` stays quick.

export const paperCommands: Subcommand<never>[] = [score, calibrate, learn, experience];

/** The flags of their settings. */
export function addPaperFlags(command: Command): void {
  command
    .optionsGroup('Looking up:')
    .option('--gate <mode>', 'calibrated, always, never or random')
    .option('--estimator <name>', 'how uncertainty is measured')
    .option('--docs <dir>', 'your documents, for the gate to look in')
    .option('--web <service>', 'searxng, brave or tavily; queries leave this machine')
    .option('--search-url <url>', "the search service's address")
    .option('--web-record <file>', 'record web results')
    .option('--web-replay <file>', 'use recorded web results instead of the web')
    .option('--experience', 'show the roles worked examples that "surefoot learn" gathered')
    .optionsGroup('Art:')
    .option('--image-model <name>', 'a model of an OpenAI-compatible image API, for the art')
    .option('--image-url <url>', "that API's address");
}
