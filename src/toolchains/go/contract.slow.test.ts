import { expect, test } from 'vitest';
import { contract } from '../../../test/support/contract.js';
import { openBench } from '../../../test/support/languages.js';
import { go } from './index.js';

const add = (body: string): string => `package main\n\nfunc add(a, b int) int {\n\treturn ${body}\n}\n`;

await contract(go, {
  files: {
    'go.mod': 'module calc\n\ngo 1.19\n',
    'main.go': 'package main\n\nimport "fmt"\n\nfunc main() { fmt.Println(add(3, 4)) }\n',
    'calc.go': add('a + b'),
    'calc_test.go':
      'package main\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) {\n\tif add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
  },
  source: 'calc.go',
  wrong: add('a - b'),
  broken: add('a + c'),
  traced:
    'package main\n\nfunc add(a, b int) int {\n\tif a < 0 {\n\t\treturn 0 // missed\n\t}\n\treturn a + b // ran\n}\n',
});

const bench = await openBench('go');

test('a fresh box compiles the program, and not the standard library', async () => {
  const main = 'package main\n\nimport "fmt"\n\nfunc main() { fmt.Println(7) }\n';
  const box = await bench.box(await bench.project({ 'go.mod': 'module calc\n\ngo 1.19\n', 'main.go': main }));
  const { stderr } = await box.run({ argv: ['go', 'build', '-n', '.'] });
  expect(stderr.match(/(?<=\/compile .* -p )\S+/g)).toEqual(['main']);
});
