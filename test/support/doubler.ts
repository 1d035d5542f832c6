import { file } from './team.js';

/** One tiny task with its right and wrong answers, for tests of whole runs. */
export const doubling =
  'main.py takes a whole number as its argument and prints twice that number.\n\n    $ python main.py 3\n    6\n';

export const doubler = file('main.py', 'import sys\nprint(int(sys.argv[1]) * 2)');
export const wrongAlways = file('main.py', 'import sys\nprint(int(sys.argv[1]) + 1)');
export const wrongAbove = (limit: number): string =>
  file('main.py', `import sys\nn = int(sys.argv[1])\nprint(0 if n > ${limit} else n * 2)`);

export const cases = [0, -3, 50]
  .map((n) => `\`\`\`\n# [1] twice ${n}\n$ python3 main.py ${n}\n${n * 2}\n\`\`\`\n`)
  .join('');
