import { expect, test } from 'vitest';
import { withForgottenImports } from './imports.js';

test.each([
  ['print(math.pi, sys.argv)\n', 'import math\nimport sys\nprint(math.pi, sys.argv)\n'],
  ['#!/bin/python\n"""Doc."""\nprint(os.sep)\n', '#!/bin/python\n"""Doc."""\nimport os\nprint(os.sep)\n'],
  ['print(urllib.parse.quote("a"))\n', 'import urllib.parse\nprint(urllib.parse.quote("a"))\n'],
  ['print(datetime.now())\n', 'from datetime import datetime\nprint(datetime.now())\n'],
])('%j gets its imports', async (text, mended) => {
  expect(await withForgottenImports(text)).toBe(mended);
});

test.each([
  'import math\nprint(math.pi)\n',
  'def shout(string):\n    return string.upper()\n',
  'from helpers import *\nprint(time.hour)\n',
  'print(numpy.zeros(1), game.random.seed, "sys.argv")\n',
  'print(math.pi\n',
])('%j is left as it is', async (text) => {
  expect(await withForgottenImports(text)).toBe(text);
});
