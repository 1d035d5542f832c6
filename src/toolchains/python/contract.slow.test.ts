import { contract } from '../../../test/support/contract.js';
import { python } from './index.js';

await contract(python, {
  files: {
    'main.py': 'from calc import add\nprint(add(3, 4))\n',
    'calc.py': 'def add(a, b):\n    return a + b\n',
    'tests/test_calc.py':
      'import unittest\nfrom calc import add\nclass T(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(add(1, 2), 3)\n',
  },
  source: 'calc.py',
  wrong: 'def add(a, b):\n    return a - b\n',
  broken: 'def add(a, b)\n',
});
