import type { Case } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import { isTypeScript } from './paths.js';

const preamble = String.raw`// Runs the program as a user would, each test in a scratch copy of the project.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const project = fileURLToPath(new URL('..', import.meta.url));
const shell = existsSync('/bin/bash') ? '/bin/bash' : true;

// Trailing spaces and trailing empty lines do not count.
const tidy = (text) => text.split('\n').map((line) => line.trimEnd()).join('\n').trimEnd();

function scratchCopy(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'case-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  cpSync(project, folder, { recursive: true, filter: (path) => !['.git', 'node_modules'].includes(basename(path)) });
  symlinkSync(join(project, 'node_modules'), join(folder, 'node_modules'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

function check(cwd, command, { stdin = '', stdout, exit } = {}) {
  const result = spawnSync(command, { cwd, shell, input: stdin, encoding: 'utf8', timeout: 60_000 });
  assert.doesNotMatch(result.stderr, /^Node\.js v\d/m);
  if (stdout !== undefined) assert.equal(tidy(result.stdout), tidy(stdout));
  if (exit === undefined) assert.ok(result.status !== null && result.status < 126, result.stderr);
  else assert.equal(result.status, exit, result.stderr);
}
`;

const literal = (value: unknown): string => JSON.stringify(value);

function render({ title, files, steps }: Case, typescript: boolean): string {
  const checks = steps.map(({ command, ...expected }) => {
    const line = typescript ? command.replace(/\b(?:(?:npx )?ts-node|node)(?= \S+\.ts\b)/g, 'npx tsx') : command;
    const fields = Object.entries(expected).map(([key, value]) => `${key}: ${literal(value)}`);
    return `  check(folder, ${literal(line)}${fields.length > 0 ? `, { ${fields.join(', ')} }` : ''});\n`;
  });
  const given = Object.keys(files).length > 0 ? `, ${literal(files)}` : '';
  return `\ntest(${literal(title)}, (t) => {\n  const folder = scratchCopy(t${given});\n${checks.join('')}});\n`;
}

/** An .mjs file, which runs whatever the project's module type is. */
export function caseTests(cases: Case[], entry: string): Files {
  if (cases.length === 0) return new Map();
  return new Map([['test/cases.test.mjs', preamble + cases.map((each) => render(each, isTypeScript(entry))).join('')]]);
}
