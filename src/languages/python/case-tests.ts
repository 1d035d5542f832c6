import type { Case, CaseStep } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';

const preamble = String.raw`"""Runs the program as a user would, each test in a scratch copy of the project."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def tidy(text):
    """Trailing spaces and trailing empty lines do not count."""
    return "\n".join(line.rstrip() for line in text.split("\n")).rstrip("\n")


class Cases(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name, "project")
        shutil.copytree(PROJECT, self.folder, ignore=shutil.ignore_patterns(".git", ".venv", "__pycache__"))
        # Both names start the interpreter that runs these tests.
        for name in ("python", "python3"):
            launcher = Path(scratch.name, name)
            launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
            launcher.chmod(0o755)
        self.env = {**os.environ, "PATH": scratch.name + os.pathsep + os.environ["PATH"], "PYTHONUTF8": "1"}

    def write(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def check(self, command, stdin="", stdout=None, code=None):
        result = subprocess.run(
            [shutil.which("bash") or "sh", "-c", command],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        self.assertNotRegex(result.stderr, r'(?m)^  File ".+", line \d+', "the program crashed")
        if stdout is not None:
            self.assertEqual(tidy(result.stdout), tidy(stdout), result.stderr)
        if code is None:
            self.assertTrue(0 <= result.returncode < 126, result.stderr)
        else:
            self.assertEqual(result.returncode, code, result.stderr)
`;

/** Every escape that JSON writes means the same in Python. */
const literal = (text: string): string => JSON.stringify(text);

function step({ command, stdin, stdout, exit }: CaseStep): string {
  const parts = [literal(command)];
  if (stdin) parts.push(`stdin=${literal(stdin)}`);
  if (stdout !== undefined) parts.push(`stdout=${literal(stdout)}`);
  if (exit !== undefined) parts.push(`code=${exit}`);
  const line = `self.check(${parts.join(', ')})`;
  return line.length <= 100 ? line : `self.check(\n${parts.map((part) => `            ${part},\n`).join('')}        )`;
}

function method({ title, source, files, steps }: Case, index: number): string {
  const lines = [
    literal(title),
    ...Object.entries(files).map(([path, text]) => `self.write(${literal(path)}, ${literal(text)})`),
    ...steps.map(step),
  ];
  const name = `test_${source === 'example' ? 'example' : 'case'}_${index + 1}`;
  return `\n    def ${name}(self):\n${lines.map((line) => `        ${line}\n`).join('')}`;
}

export function caseTests(cases: Case[]): Files {
  if (cases.length === 0) return new Map();
  const text = `${preamble}${cases.map(method).join('')}\n\nif __name__ == "__main__":\n    unittest.main()\n`;
  return new Map([['tests/test_cases.py', text]]);
}
