import type { Command } from 'commander';
import { wholeNumber } from '../values.js';

const listed = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((name) => name.trim()),
];

export function addSelectionFlags(command: Command): void {
  command
    .optionsGroup('Which tasks (lists are separated by commas):')
    .option('--tier <names>', 'only these tiers, or SRDD categories', listed)
    .option('--split <names>', 'only these splits', listed)
    .option('--language <names>', 'only tasks in these languages', listed)
    .option('--id <ids>', 'only these tasks', listed)
    .option('--sample <n>', 'this many of them, stratified by tier', wholeNumber(1))
    .option('--sample-seed <n>', 'the seed for the sample and the order (default: 0)', wholeNumber(0))
    .optionsGroup('Options:');
}
