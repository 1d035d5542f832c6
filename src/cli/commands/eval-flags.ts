import { type Command, InvalidArgumentError } from 'commander';

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const listed = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((name) => name.trim()),
];

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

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
