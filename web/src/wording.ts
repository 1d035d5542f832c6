/** The page's name for each setting and folder that its forms take. */
export const labels = {
  model: 'Model',
  chain: 'Chain',
  language: 'Language',
  testCmd: 'Your test command',
  seed: 'Seed',
  maxCost: 'Most to spend',
  maxTokens: 'Most tokens',
  maxTime: 'Longest time',
  out: 'Output folder',
  repo: 'Project folder',
  install: 'May install packages',
  interactive: 'Pause for my feedback',
};

const labelOf = new Map(Object.entries(labels));
const settingOf = (flag: string): string => flag.replace(/-(\w)/g, (_dash, letter: string) => letter.toUpperCase());
/** The page has no field for these. */
const inFileOnly = [
  'window',
  'baseUrl',
  'sandbox',
  'reasoning',
  'price',
  'docs',
  'web',
  'skip',
  'effort',
  'challengeTime',
  'allowHosts',
];

const phrases: [RegExp, string][] = [
  [/\s*Resume with --approve[^.]*\./g, ''],
  [/(?:(?:Continue|Finish) it with|run): surefoot resume \S+/g, 'press Resume.'],
  [/use "?surefoot build"?/g, 'choose “Build something new”'],
  [/(?:use|go on with) "?surefoot change"?/g, 'choose “Change a project”'],
  [
    /(?:List \w+|List the runs) with: surefoot runs|See what became of it with: surefoot show \S+/g,
    'Find it under Projects.',
  ],
  [/leave out --after|name it with --repo in place of --after/g, 'press New and choose “Change a project”'],
  [/Pass --install/g, 'Tick --install'],
  [/pass --install/g, 'tick --install'],
  [/--(reasoning|price|sandbox|effort) (low|high|none|IN,OUT)/g, '`$1: $2` in surefoot.yaml'],
  [/add --attach/g, 'press Attach'],
  [/ with each --attach/g, ' at a time'],
  [/docs\/openapi\.yaml describes each request\./g, ''],
];

/** Surefoot's messages are written for a terminal. This says them with what the page has. */
export function inPageWords(message: string): string {
  return phrases
    .reduce((text, [terminal, page]) => text.replace(terminal, page), message)
    .replace(/The setting "(\w+)"(?! in )/g, (whole, name) => (labelOf.has(name) ? `“${labelOf.get(name)}”` : whole))
    .replace(/(?<=^|[\s(])--([a-z-]+)\b/g, (whole, flag) => {
      const name = settingOf(flag);
      if (labelOf.has(name)) return `“${labelOf.get(name)}”`;
      return inFileOnly.includes(name) ? `\`${name}\` in surefoot.yaml` : whole;
    })
    .replace(/^press /, 'Press ');
}
