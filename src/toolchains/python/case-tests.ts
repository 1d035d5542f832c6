import type { Case, CaseStep } from '../../core/evidence.js';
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
import { amongPrompts, casesClass, sameJson, serveMethod, serverFunctions, tidy } from './case-helpers.js';
import { commands } from './project.js';

/** Every escape that JSON writes means the same in Python. */
const literal = (value: string | string[]): string => JSON.stringify(value);
const indent = (lines: string[]): string => lines.map((line) => `        ${line}\n`).join('');

function preamble(cases: Case[], entry: string, setting: CaseSetting): string {
  const server = serverLine(commands(setting.files, entry, []).run ?? '', cases, setting);
  const json = server !== null || acceptsEqualJson(setting.requirement);
  const prompts = setting.kind === 'interactive';
  const data = storedData(setting);
  const modules = [
    ...['os', 're', 'shlex', 'shutil', 'site', 'subprocess', 'sys', 'tempfile', 'unittest'],
    ...(json ? ['json'] : []),
    ...(server ? ['contextlib', 'signal', 'time'] : []),
  ];
  const head = `"""Runs the program as a user would, each test in a scratch copy of the project."""

${modules
  .sort()
  .map((name) => `import ${name}\n`)
  .join('')}from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
# Other data files are taken to be what the program stored, and each test starts without them.
DATA_FILES = ${literal(data.except)}
${server ? `SERVER = ${literal(server)}\n` : ''}

def left_out(name):
    stored = re.search(r"${data.pattern}", name) and name not in DATA_FILES
    return stored or name in (".git", ".venv", "__pycache__")
`;
  const blocks = [head, tidy, json && sameJson, prompts && amongPrompts, server && serverFunctions, casesClass];
  return blocks.filter(Boolean).join('\n\n') + indent(assertions(json, prompts)) + (server ? serveMethod : '');
}

function assertions(json: boolean, prompts: boolean): string[] {
  const unless = [
    ...(json ? [' and not same_json(stdout, result.stdout)'] : []),
    ...(prompts ? [' and not among_prompts(stdout, result.stdout, typed)'] : []),
  ];
  const ranOut = [
    'if stdout and re.search(r"(?m)^EOFError", result.stderr):',
    '    return  # At a terminal, it would still be waiting for input.',
  ];
  return [
    ...(prompts ? [String.raw`typed = stdin or re.sub(r"\\n|['\"]", "\n", command)`] : []),
    `if stdout is not None${unless.join('')}:`,
    '    self.assertEqual(tidy(result.stdout), tidy(stdout), result.stderr)',
    ...(prompts ? ranOut : []),
    'if result.returncode != 0:',
    String.raw`    self.assertNotRegex(result.stderr, r'(?m)^  File ".+", line \d+', "the program crashed")`,
    'if code is None:',
    '    self.assertFalse(result.returncode < 0 or 126 <= result.returncode < 140, result.stderr)',
    'else:',
    '    self.assertEqual(result.returncode, code, result.stderr)',
  ];
}

function step(given: CaseStep): string {
  const { stdin, stdout, exit } = given;
  const parts = [literal(portable(given))];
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
    ...(steps.some(isRequest) ? ['self.serve()'] : []),
    ...steps.map(step),
  ];
  return `\n    def test_${source === 'example' ? 'example' : 'case'}_${index + 1}(self):\n${indent(lines)}`;
}

export function caseTests(cases: Case[], entry: string, setting: CaseSetting = plainSetting): Files {
  if (cases.length === 0) return new Map();
  const ending = '\n\nif __name__ == "__main__":\n    unittest.main()\n';
  return new Map([['tests/test_cases.py', preamble(cases, entry, setting) + cases.map(method).join('') + ending]]);
}
