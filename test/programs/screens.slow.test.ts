import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { lacksBrowser, lacksDisplay, lacksTk } from '../support/lacking.js';
import { file, team } from '../support/team.js';
import { checkOf, follow, type Program, plant, reportOf, writes } from './support.js';

const settings = { install: true };
const logic = 'def step(value):\n    return value + 1\n';
const pythonTests = file(
  'tests/test_logic.py',
  `import unittest

from logic import step


class Step(unittest.TestCase):
    def test_adds_one(self):
        self.assertEqual(step(1), 2)
`,
);

interface Screen {
  name: string;
  requirement: string;
  program: Program;
  tests: string;
  /** Seen only once the program is used. */
  fault: [path: string, right: string, wrong: string];
}

const tk: Screen = {
  name: 'a Tk window',
  requirement: 'Make a Tkinter window with a button that counts its clicks.',
  program: {
    'logic.py': logic,
    'main.py': `import tkinter as tk

from logic import step


def click():
    button["text"] = str(step(int(button["text"])))


root = tk.Tk()
root.geometry("300x200")
button = tk.Button(root, text="0", command=click)
button.pack(fill="both", expand=True)
root.mainloop()
`,
  },
  tests: pythonTests,
  fault: ['main.py', 'int(button["text"])', 'button["text"]'],
};

const pygame: Screen = {
  name: 'a pygame game',
  requirement: 'Make a pygame game in which each key moves a square one step to the right.',
  program: {
    'logic.py': logic,
    'main.py': `import pygame

from logic import step

pygame.init()
screen = pygame.display.set_mode((320, 240))
clock = pygame.time.Clock()
square = {"x": 10}
while True:
    for event in pygame.event.get():
        if event.type == pygame.QUIT:
            raise SystemExit
        if event.type == pygame.KEYDOWN:
            square["x"] = step(square["x"])
    screen.fill("navy")
    pygame.draw.rect(screen, "white", (square["x"], 100, 30, 30))
    pygame.display.flip()
    clock.tick(30)
`,
  },
  tests: pythonTests,
  fault: ['main.py', 'step(square["x"])', 'step(square["left"])'],
};

const page: Screen = {
  name: 'a static page',
  requirement: 'Make a static web page with a button that counts its clicks.',
  program: {
    'logic.js': `function step(value) {\n  return value + 1;\n}\nif (typeof module !== 'undefined') module.exports = { step };\n`,
    'index.html': `<!doctype html>
<title>Counter</title>
<p id="count">0</p>
<button id="more">More</button>
<script src="logic.js"></script>
<script>
  document.getElementById('more').addEventListener('click', () => {
    const count = document.getElementById('count');
    count.textContent = step(Number(count.textContent));
  });
</script>
`,
  },
  tests: file(
    'test/logic.test.js',
    `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { step } = require('../logic.js');

test('adds one', () => assert.equal(step(1), 2));
`,
  ),
  fault: ['index.html', "getElementById('count')", "getElementById('total')"],
};

describe.each([
  { ...tk, skip: lacksTk() },
  { ...pygame, skip: lacksDisplay() },
  { ...page, skip: await lacksBrowser() },
])('$name', ({ requirement, program, tests, fault, skip }) => {
  test.skipIf(skip)('starts, is not proven by tests of its logic, and its delivered tests pass', async () => {
    const run = team(writes(program, { '/unit-tests/': tests }));
    const report = reportOf(await run.build(requirement, { settings }), 'unproven');
    expect(report.reason).toContain('as a user does');
    expect(checkOf(report, 'probe:start')?.screenshot).toBeTruthy();
    expect(await follow(report, run.out)).toMatch(/Ran 1 test|pass 1\n/);
  });

  test.skipIf(skip)('fails with a fault in a handler', async () => {
    const run = team(writes(plant(program, ...fault), { '/unit-tests/': tests }));
    const report = reportOf(await run.build(requirement, { settings }), 'failed');
    const probe = checkOf(report, 'probe:start');
    expect(probe).toMatchObject({ status: 'fail', errorType: expect.stringMatching(/^(Type|Key)Error$/) });
    expect(probe?.locations?.map(({ path }) => path)).toContain(fault[0]);
  });
});

test('without a browser, a page is not probed, and the Programmer is not blamed', async () => {
  const run = team(writes(page.program, { '/unit-tests/': page.tests }));
  vi.stubEnv('CHROME_PATH', `${run.cwd}/no-browser`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const report = reportOf(await run.build(page.requirement), 'unproven');
  expect(checkOf(report, 'probe:start')).toMatchObject({
    status: 'not-run',
    detail: expect.stringContaining('Chromium'),
  });
  expect(run.keys().filter((key) => key.includes('/fix/'))).toEqual([]);
});
