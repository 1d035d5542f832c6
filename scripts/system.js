import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { root, run, say } from './shell.js';

export const onPath = (name) => (process.env.PATH ?? '').split(delimiter).some((dir) => existsSync(join(dir, name)));
const pythonHas = (module) => spawnSync('python3', ['-c', `import ${module}`], { stdio: 'ignore' }).status === 0;

/** Package names, each with the test that shows it to be there. */
export const forRunning = { bubblewrap: () => onPath('bwrap') };
export const forFastTests = { ...forRunning, git: () => onPath('git'), python3: () => onPath('python3') };
/** These names are Debian's. */
const forProbes = {
  xvfb: () => onPath('Xvfb'),
  xdotool: () => onPath('xdotool'),
  chromium: () => ['chromium', 'chromium-browser', 'google-chrome'].some(onPath),
  curl: () => onPath('curl'),
  'python3-tk': () => pythonHas('tkinter'),
  'python3-pip': () => pythonHas('pip'),
  'python3-venv': () => pythonHas('ensurepip'),
};
export const forQuickPages = { 'chromium-headless-shell': () => onPath('chromium-headless-shell') };
const forCompilers = {
  'golang-go': () => onPath('go'),
  cargo: () => onPath('cargo'),
  'default-jdk-headless': () => onPath('javac'),
  maven: () => onPath('mvn'),
};
export const forAllTests = { ...forFastTests, ...(onPath('apt-get') && { ...forProbes, ...forCompilers }) };

/** What reads Rust's coverage. */
export function installRustTools() {
  if (!onPath('rustup')) return;
  const { stdout } = spawnSync('rustup', ['component', 'list', '--installed'], { encoding: 'utf8' });
  if (!stdout.includes('llvm-tools')) run(['rustup', 'component', 'add', 'llvm-tools']);
}

const installers = {
  'apt-get': [
    ['apt-get', 'update', '-qq'],
    ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', 'install', '-qq', '-y', '--no-install-recommends'],
  ],
  dnf: [['dnf', 'install', '-y']],
  pacman: [['pacman', '-S', '--needed', '--noconfirm']],
  zypper: [['zypper', '--non-interactive', 'install']],
  apk: [['apk', 'add']],
};

async function agrees(question) {
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question(`${question} [y/N] `), closed]);
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

/**
 * Installs what is missing where it can, and otherwise says how. It is never fatal: whatever needs a tool names it.
 * `unattended` is consent to a sudo that needs no password.
 */
export async function installSystemPackages(wanted, { unattended = false } = {}) {
  if (process.platform !== 'linux') return;
  const missing = Object.keys(wanted).filter((name) => !wanted[name]());
  if (missing.length === 0) return;
  const names = missing.join(' ');
  const manager = Object.keys(installers).find(onPath);
  if (!manager) return say(`Missing system packages: ${names}. Install them with your package manager.`);

  const steps = installers[manager];
  const isRoot = process.getuid() === 0;
  const byHand = `${isRoot ? '' : 'sudo '}${manager} ${steps.length > 1 ? 'install' : steps[0].slice(1).join(' ')} ${names}`;
  const explain = () => say(`Missing system packages. To get them: ${byHand}`);
  // Neither a refusal nor a failure is repeated at every start.
  const tried = join(root, 'node_modules/.cache/surefoot', `tried-${missing.join('+')}`);
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  if (!unattended && (existsSync(tried) || !(isRoot || canAsk))) return explain();

  const allowed = isRoot || unattended || (await agrees(`Surefoot needs ${names}. Run "${byHand}"?`));
  if (allowed) {
    say(`Installing ${names}...`);
    const sudo = isRoot ? [] : ['sudo', ...(unattended ? ['-n'] : [])];
    for (const step of steps.slice(0, -1)) run([...sudo, ...step]);
    run([...sudo, ...steps.at(-1), ...missing]);
    if (missing.every((name) => wanted[name]())) return;
  }
  mkdirSync(dirname(tried), { recursive: true });
  writeFileSync(tried, '');
  explain();
}
