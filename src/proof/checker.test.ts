import { expect, it } from 'vitest';
import { useChecker } from '../../test/support/checking.js';

const check = useChecker();
const requirement = 'Add two numbers. `python main.py 3 4` prints `7`.';

it('passes a right program, although it exits 2 without arguments', async () => {
  const program =
    'import argparse\np = argparse.ArgumentParser()\np.add_argument("n", type=int, nargs=2)\nprint(sum(p.parse_args().n))\n';
  const { verdict, byId } = await check(program, { requirement });
  expect(verdict).toBe('passed');
  expect(byId['example:1']?.output).toBe('7');
});

it('gives the command, the expected and the real output', async () => {
  const { verdict, byId } = await check('import sys\nprint("".join(sys.argv[1:]))\n', { requirement });
  expect(verdict).toBe('failed');
  expect(byId['example:1']).toMatchObject({
    errorType: 'wrong-output',
    detail: '$ python main.py 3 4\nExpected:\n7\nGot:\n34',
  });
});

it('says why when the program prompts for an argument', async () => {
  const { byId } = await check('print(int(input("First: ")) + int(input("Second: ")))\n', { requirement });
  expect(byId['example:1']).toMatchObject({
    status: 'fail',
    errorType: 'EOFError',
    locations: [{ path: 'main.py', line: 1 }],
  });
  expect(byId['example:1']?.detail).toContain('given as command-line arguments (3 4)');
  expect(byId['probe:start']?.status).toBe('pass');
});

it.each([
  [{}, 'static:program'],
  ['\n# soon\n', 'static:program'],
  ['def f(:\n', 'static:syntax'],
])('fails %j without running it', async (program, id) => {
  const { verdict, byId } = await check(program, { requirement });
  expect([verdict, byId[id]?.status, byId['example:1']?.status]).toEqual(['failed', 'fail', 'not-run']);
});

it('starts a program once, however often its suite changes', async () => {
  const program = 'import time\nraise NameError(time.time_ns())\n';
  const started = async (text: string, cases: string[]) => (await check(text, { cases })).byId['probe:start']?.detail;
  const first = await started(program, []);
  expect(first).toMatch(/NameError: \d+/);
  expect(await started(program, ['$ python main.py 1\n1'])).toBe(first);
  expect(await started(`${program}\n`, [])).not.toBe(first);
});
