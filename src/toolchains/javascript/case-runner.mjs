// Runs the cases of cases.json as a user would, each in a scratch copy of the project.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';

const project = fileURLToPath(new URL('..', import.meta.url));
const { stored, delivered, cases } = JSON.parse(fs.readFileSync(new URL('cases.json', import.meta.url), 'utf8'));
const shell = fs.existsSync('/bin/bash') ? '/bin/bash' : true;
const environment = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('XDG_'))),
  PATH: process.env.PATH + delimiter + dirname(process.execPath),
  NO_COLOR: '1',
  no_proxy: 'localhost',
  npm_config_update_notifier: 'false',
};

// Data files that were not delivered are what the program stored, and each test starts without them.
const isStored = (name) => name.match(stored) && ![...delivered, 'package.json', 'tsconfig.json'].includes(name);
const leftOut = (name) => isStored(name) || ['.git', 'node_modules'].includes(name);

// Colours, trailing spaces and trailing empty lines do not count.
const tidy = (text) =>
  stripVTControlCharacters(text)
    .trimEnd()
    .replace(/[^\S\n]+$/gm, '');

function orNothing(act) {
  try {
    return act();
  } catch {
    return undefined;
  }
}

function isAccepted({ stdout, json, inOrder = [] }, got) {
  // Past 15 digits, different numbers parse to the same double.
  const value = (text) => [JSON.parse(text), text.match(/\d{16,}/g)?.sort()];
  if (json && orNothing(() => isDeepStrictEqual(value(got), value(stdout)))) return true;
  let position = 0;
  for (const source of inOrder) {
    const pattern = Object.assign(new RegExp(source, 'g'), { lastIndex: position });
    if (!pattern.test(`${got}\n`)) return false;
    position = pattern.lastIndex;
  }
  return position > 0;
}

// Only this process group's, so that no request ever goes to another server on the machine.
function listeningPorts(group) {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('lsof', ['-nP', '-a', '-g', String(group), '-iTCP', '-sTCP:LISTEN', '-Fn']);
    return [...String(stdout).matchAll(/^n.*:(\d+)$/gm)].map((found) => Number(found[1]));
  }
  const read = (path) => orNothing(() => fs.readFileSync(path, 'latin1')) ?? '';
  const held = fs.readdirSync('/proc').flatMap((pid) => {
    if (read(`/proc/${pid}/stat`).split(') ').pop().split(' ')[2] !== String(group)) return [];
    const folder = `/proc/${pid}/fd`;
    return orNothing(() => fs.readdirSync(folder).map((fd) => fs.readlinkSync(join(folder, fd)))) ?? [];
  });
  const rows = (read('/proc/net/tcp') + read('/proc/net/tcp6')).split('\n').map((line) => line.trim().split(/\s+/));
  const own = rows.filter((row) => row[3] === '0A' && held.includes(`socket:[${row[9]}]`));
  return own.map((row) => parseInt(row[1].split(':')[1], 16));
}

async function serve(t, command, options) {
  const server = spawn(command, { ...options, detached: true });
  const closed = new Promise((resolve) => server.on('close', resolve));
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (log += chunk));
  t.after(() => orNothing(() => process.kill(-server.pid, 'SIGKILL')) && closed);
  for (const deadline = Date.now() + 60_000; server.exitCode === null && Date.now() < deadline; await sleep(50)) {
    const ports = listeningPorts(server.pid);
    if (ports.length > 0) return Math.min(...ports);
  }
  assert.fail(`The server did not start: ${log}`);
}

function check(step, port, options) {
  const line = port ? step.command.replaceAll('localhost:{port}', `localhost:${port}`) : step.command;
  const { status, stdout, stderr } = spawnSync(line, { ...options, input: step.stdin ?? '', timeout: 60_000 });
  if (status !== 0) assert.doesNotMatch(stderr, /^Node\.js v\d/m);
  if ('stdout' in step && !isAccepted(step, tidy(stdout))) assert.equal(tidy(stdout), tidy(step.stdout));
  if ('exit' in step) assert.equal(status, step.exit, stderr);
  else assert.ok(status !== null && (status < 126 || status >= 140), stderr);
}

const scratch = fs.mkdtempSync(join(tmpdir(), 'cases-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

for (const { name, title, files, server, steps } of cases) {
  test(title, async (t) => {
    // The program gets a home of its own, so that it cannot touch what it stored in yours.
    const cwd = join(scratch, name, 'project');
    const options = { cwd, env: { ...environment, HOME: dirname(cwd) }, shell, encoding: 'utf8' };
    fs.cpSync(project, cwd, { recursive: true, filter: (path) => path === project || !leftOut(basename(path)) });
    fs.symlinkSync(join(project, 'node_modules'), join(cwd, 'node_modules'));
    for (const [path, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
      fs.writeFileSync(join(cwd, path), text);
    }
    const port = server && (await serve(t, server, options));
    for (const step of steps) check(step, port, options);
  });
}
