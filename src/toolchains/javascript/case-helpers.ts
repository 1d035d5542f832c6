// The JavaScript text of the delivered tests. A file gets only the helpers that its cases need.

export const scratchCopy = String.raw`// Colours, trailing spaces and trailing empty lines do not count.
const tidy = (text) => stripVTControlCharacters(text).split('\n').map((line) => line.trimEnd()).join('\n').trimEnd();

function scratchCopy(t, files = {}) {
  // The program gets a home of its own, so that it cannot touch what it stored in yours.
  const home = fs.mkdtempSync(join(tmpdir(), 'case-'));
  const cwd = join(home, 'project');
  const copy = { cwd, env: { ...environment, HOME: home } };
  t.after(async () => {
    await copy.stop?.();
    fs.rmSync(home, { recursive: true, force: true });
  });
  fs.cpSync(project, cwd, { recursive: true, filter: (path) => path === project || !leftOut(basename(path)) });
  fs.symlinkSync(join(project, 'node_modules'), join(cwd, 'node_modules'));
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
    fs.writeFileSync(join(cwd, path), text);
  }
  return copy;
}
`;

export const sameJson = String.raw`function sameJson(expected, got) {
  // Past 15 digits, different numbers parse to the same double.
  const value = (text) => [JSON.parse(tidy(text)), text.match(/\d{16,}/g)?.sort()];
  try {
    assert.deepEqual(value(got), value(expected));
    return true;
  } catch {
    return false;
  }
}
`;

export const amongPrompts = String.raw`// Each expected line stands whole and in order. Piped input is not echoed after its prompt.
function amongPrompts(expected, got, typed) {
  const text = tidy(got) + '\n';
  const lines = tidy(expected).split('\n').filter(Boolean);
  let position = 0;
  const advance = (form) => {
    for (let at = text.indexOf(form, position); at >= 0; at = text.indexOf(form, at + 1)) {
      if (at === 0 || /(?:\n|[:?>)\]] ?)$/.test(text.slice(Math.max(0, at - 2), at))) return (position = at + form.length);
    }
  };
  return lines.length > 0 && lines.every((line, index) => {
    const echoes = tidy(typed).split('\n').filter((answer) => line.endsWith(' ' + answer));
    const prompts = echoes.map((answer) => line.slice(0, -answer.length - 1)).filter((rest) => /[:?>]$/.test(rest));
    const end = index === lines.length - 1 ? '\n' : '';
    return [line + '\n', ...prompts.map((prompt) => prompt + end), ...(/[:?>]$/.test(line) ? [line] : [])].some(advance);
  });
}
`;

export const serve = String.raw`// Only this process group's, so that no request ever goes to another server on the machine.
function listeningPorts(group) {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('lsof', ['-nP', '-a', '-g', String(group), '-iTCP', '-sTCP:LISTEN', '-Fn']);
    return [...String(stdout).matchAll(/^n.*:(\d+)$/gm)].map((found) => Number(found[1]));
  }
  const read = (path) => orNothing(() => fs.readFileSync(path, 'latin1')) ?? '';
  const held = fs.readdirSync('/proc').flatMap((pid) => {
    if (read(join('/proc', pid, 'stat')).split(') ').pop().split(' ')[2] !== String(group)) return [];
    const folder = join('/proc', pid, 'fd');
    return orNothing(() => fs.readdirSync(folder).map((fd) => fs.readlinkSync(join(folder, fd)))) ?? [];
  });
  const rows = (read('/proc/net/tcp') + read('/proc/net/tcp6')).split('\n').map((line) => line.trim().split(/\s+/));
  const own = rows.filter((row) => row[3] === '0A' && held.includes('socket:[' + row[9] + ']'));
  return own.map((row) => parseInt(row[1].split(':')[1], 16));
}

// A process may end at any moment.
function orNothing(act) {
  try {
    return act();
  } catch {
    return undefined;
  }
}

async function serve(copy) {
  const server = spawn(serverCommand, { cwd: copy.cwd, env: copy.env, shell, detached: true });
  const closed = new Promise((resolve) => server.on('close', resolve));
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (log += chunk));
  copy.stop = () => orNothing(() => process.kill(-server.pid, 'SIGKILL')) && closed;
  for (const deadline = Date.now() + 60_000; server.exitCode === null && Date.now() < deadline; ) {
    [copy.port] = listeningPorts(server.pid).sort((a, b) => a - b);
    if (copy.port) return;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  assert.fail('The server did not start: ' + log);
}
`;
