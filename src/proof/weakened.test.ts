import { expect, test } from 'vitest';
import { describeWeakening } from './verdict.js';
import { weakenedTests } from './weakened.js';

const told = (path: string, was: string, is: string | null): string[] =>
  weakenedTests(new Map([[path, was]]), new Map(is === null ? [] : [[path, is]]), [path]).map(describeWeakening);

const py = 'def test_sum():\n    assert add(1, 2) == 3\n    assert add(0, 0) == 0\n';
const js = "describe('add', () => {\n  it('sums', () => {\n    expect(add(1, 2)).toBe(3);\n  });\n});\n";
const go = 'func TestSum(t *testing.T) {\n\tif add(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n';
const rs = '#[cfg(test)]\nmod tests {\n    #[test]\n    fn sums() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n';
const java = 'class ATest {\n  @Test\n  void sums() {\n    assertEquals(3, add(1, 2));\n  }\n}\n';

test.each([
  ['test_a.py', py, null, 'deleted'],
  ['test_a.py', py, py.replace(/^/gm, '# '), 'deleted'],
  ['test_a.py', py, 'def test_other():\n    assert add(5, 5) == 10\n', 'deleted'],
  ['test_a.py', py, `@pytest.mark.skip\n${py}`, 'skipped'],
  ['test_a.py', py, py.replace(':\n', ':\n    return\n'), 'skipped'],
  ['test_a.py', py, py.replace('== 3', '!= 4'), 'loosened'],
  ['test_a.py', py, py.replace(/.*0, 0.*\n/, ''), 'loosened'],
  ['test_a.py', py, py.replace('== 3', '== 3 or True'), 'loosened'],
  ['test_a.py', py, py.replace('== 3', '== approx(3, abs=5)'), 'loosened'],
  [
    'test_a.py',
    py,
    py.replace(/ {4}(.*3)/, '    try:\n        $1\n    except AssertionError:\n        pass'),
    'loosened',
  ],
  ['test_a.py', py, `@pytest.mark.skip(\n    reason="later"\n)\n${py}`, 'test_sum in test_a.py is skipped'],
  ['test_a.py', py, `pytestmark = pytest.mark.skip\n${py}`, 'switched off'],
  ['a.test.js', js, js.replace('it(', 'it.skip('), 'skipped'],
  ['a.test.js', js, js.replace('describe(', 'describe.skip('), 'switched off'],
  ['a.test.js', js, `${js}it.only('easy', () => {});\n`, 'switched off'],
  ['a.test.js', js, js.replace('toBe(3)', 'toBeDefined()'), 'loosened'],
  ['a_test.go', go, go.replace('{\n', '{\n\tt.Skip()\n'), 'skipped'],
  ['a_test.go', go, go.replace('Fatal', 'Log'), 'loosened'],
  ['src/lib.rs', rs, rs.replace('    fn', '    #[ignore]\n    fn'), 'skipped'],
  ['src/test/java/ATest.java', java, java.replace('@Test', '@Disabled\n  @Test'), 'skipped'],
  ['Makefile', 'test:\n\tpytest\n', 'test:\n\ttrue\n', 'how they are run'],
])('%s, case %#', (path, was, is, how) => {
  expect(told(path, was, is)).toEqual([expect.stringContaining(how)]);
});

test.each([
  ['renamed', py.replaceAll('add', 'plus').replace('test_sum', 'test_plus')],
  ['given a rough comparison besides', `${py}    assert add(0.1, 0.2) == approx(0.3)\n`],
  [
    'followed by one for some systems',
    `${py}\n@pytest.mark.skipif(\n    WINDOWS,\n)\ndef test_new():\n    assert add(2, 2) == 4\n`,
  ],
  ['given another value', py.replace('== 3', '== 3.0')],
  [
    'extended',
    `${py}    assert add(1, 1) == 2\n\n@pytest.mark.skipif(WINDOWS)\ndef test_new():\n    assert add(2, 2) == 4\n`,
  ],
])('a test that is %s is not weakened', (_how, is) => {
  expect(told('test_a.py', py, is)).toEqual([]);
});
