import { expect, test } from 'vitest';
import { lacksBrowser } from '../support/lacking.js';
import { calls, file, team } from '../support/team.js';

const requirement =
  'A Python library, main.py, with a class Shelf. Anybody can put a thing on it. Only its owner can take a thing.';
const spec =
  '## Judgements\n- A Python library, main.py, with a class Shelf.\n## Behaviours\n- Anybody can put a thing on it.\n- Only its owner can take a thing.';
const shelf = `class Shelf:
    def __init__(self):
        self.things = {}

    def put(self, owner, thing):
        self.things[thing] = owner

    def take(self, person, thing):
        if self.things.get(thing) == person:
            del self.things[thing]
`;
const support = `from main import Shelf

def stocked():
    shelf = Shelf()
    shelf.put('ann', 'saw')
    return shelf
`;
const tests = `import unittest
from tests.support import stocked

class T(unittest.TestCase):
    def test_part_1_2_put_stays(self):
        self.assertEqual(list(stocked().things), ['saw'])

    def test_part_2_stranger(self):
        shelf = stocked()
        before = dict(shelf.things)
        shelf.take('bob', 'saw')
        self.assertEqual(shelf.things, before)
`;
const writing = (files: Record<string, string>) =>
  calls(...Object.entries(files).map(([path, content]) => ['write', { path, content }] as const), [
    'finish',
    { summary: 'Test it' },
  ]);
const skip = ['plan', 'manual'];

test("the Tester's helper is no check", async () => {
  const written = writing({ 'tests/__init__.py': '', 'tests/support.py': support, 'tests/test_shelf.py': tests });
  const run = team(
    { '/spec/': spec, 'user-tests': written, review: '<INFO> Finished', write: file('main.py', shelf) },
    { tools: true },
  );
  const { verdict, report } = await run.build(requirement, { settings: { skip } });
  expect([verdict, report?.checks.filter(({ status }) => status !== 'pass')]).toEqual(['passed', []]);
});

test.skipIf(await lacksBrowser())('what the program stores while it is browsed is not delivered', async () => {
  const server = `import os
from http.server import *
open('visits.db', 'w').close()
HTTPServer(('127.0.0.1', int(os.environ.get('PORT', 8000))), SimpleHTTPRequestHandler).serve_forever()
`;
  const write = [
    calls(['write', { path: 'main.py', content: server }], ['browse', {}], ['run', { command: 'ls' }]),
    calls(['finish', { summary: 'Serve the folder' }]),
  ];
  const run = team({ write }, { tools: true });
  const settings = { skip: [...skip, 'cases', 'user-tests', 'inspection', 'strengthening'] };
  const { report } = await run.build('A Python web server that lists its folder over HTTP.', { settings });
  expect(JSON.stringify(run.calls.at(-1)?.request.messages.at(-1))).toContain('visits.db');
  expect(Object.keys(report!.snapshot)).not.toContain('visits.db');
});
