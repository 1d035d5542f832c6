import type { Case } from '../../core/evidence.js';
import type { Files } from '../../core/snapshot.js';
import {
  acceptsEqualJson,
  type CaseSetting,
  isRequest,
  plainSetting,
  portable,
  serverLine,
  storedData,
} from '../case-rules.js';
import { amongPrompts, sameJson, scratchCopy, serve } from './case-helpers.js';
import { isTypeScript } from './paths.js';
import { commands } from './project.js';

const literal = (value: unknown): string => JSON.stringify(value);

function preamble(cases: Case[], entry: string, setting: CaseSetting): string {
  const server = serverLine(commands(setting.files, entry, []).run ?? '', cases, setting);
  const json = server !== null || acceptsEqualJson(setting.requirement);
  const prompts = setting.kind === 'interactive';
  const data = storedData(setting);
  const head = `// Runs the program as a user would, each test in a scratch copy of the project.
import assert from 'node:assert/strict';
import { ${server ? 'spawn, ' : ''}spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';

const project = fileURLToPath(new URL('../../languages', import.meta.url));
const shell = fs.existsSync('/bin/bash') ? '/bin/bash' : true;
const environment = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('XDG_'))),
  PATH: process.env.PATH + delimiter + dirname(process.execPath),
  NO_COLOR: '1',
  no_proxy: 'localhost',
  npm_config_update_notifier: 'false',
};
${server ? `const serverCommand = ${literal(server)};\n` : ''}
// Other data files are taken to be what the program stored, and each test starts without them.
const dataFiles = ${literal([...new Set(['package.json', 'tsconfig.json', ...data.except])])};
const isStored = (name) => /${data.pattern}/.test(name) && !dataFiles.includes(name);
const leftOut = (name) => isStored(name) || ['.git', 'node_modules'].includes(name);
`;
  const typed = String.raw`stdin || command.replace(/\\n|['"]/g, '\n')`;
  const unless = [
    json ? ' && !sameJson(stdout, result.stdout)' : '',
    prompts ? ` && !amongPrompts(stdout, result.stdout, ${typed})` : '',
  ];
  const check = String.raw`function check({ cwd, env, port }, command, { stdin = '', stdout, exit } = {}) {
  const line = port ? command.replaceAll('localhost:{port}', 'localhost:' + port) : command;
  const result = spawnSync(line, { cwd, env, shell, input: stdin, encoding: 'utf8', timeout: 60_000 });
  if (result.status !== 0) assert.doesNotMatch(result.stderr, /^Node\.js v\d/m);
  if (stdout !== undefined${unless.join('')}) {
    assert.equal(tidy(result.stdout), tidy(stdout));
  }
  if (exit === undefined) assert.ok(result.status !== null && (result.status < 126 || result.status >= 140), result.stderr);
  else assert.equal(result.status, exit, result.stderr);
}
`;
  return [head, scratchCopy, json && sameJson, prompts && amongPrompts, server && serve, check]
    .filter(Boolean)
    .join('\n');
}

function render({ title, files, steps }: Case, typescript: boolean): string {
  const checks = steps.map((step) => {
    const { command: _, ...expected } = step;
    const command = portable(step);
    const line = typescript ? command.replace(/\b(?:(?:npx )?ts-node|node)(?= \S+\.ts\b)/g, 'npx tsx') : command;
    const fields = Object.entries(expected).map(([key, value]) => `${key}: ${literal(value)}`);
    return `check(copy, ${literal(line)}${fields.length > 0 ? `, { ${fields.join(', ')} }` : ''});`;
  });
  const given = Object.keys(files).length > 0 ? `, ${literal(files)}` : '';
  const lines = [
    `const copy = scratchCopy(t${given});`,
    ...(steps.some(isRequest) ? ['await serve(copy);'] : []),
    ...checks,
  ];
  return `\ntest(${literal(title)}, async (t) => {\n${lines.map((line) => `  ${line}\n`).join('')}});\n`;
}

/** An .mjs file, which runs whatever the project's module type is. */
export function caseTests(cases: Case[], entry: string, setting: CaseSetting = plainSetting): Files {
  if (cases.length === 0) return new Map();
  const tests = cases.map((each) => render(each, isTypeScript(entry)));
  return new Map([['test/cases.test.mjs', preamble(cases, entry, setting) + tests.join('')]]);
}
