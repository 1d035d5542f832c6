import type { Files } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import type { ShownCall } from '../toolchains/language.js';
import { splitAtArrow } from './forms.js';
import type { Script } from './transcript.js';

const call = /^(?:await )?([A-Za-z_$][\w$]*)[\w$.]*\(.*\);?$/;
const imports = /^(?:from \S+ )?import |\brequire\(/;

/** The lines of a doctest, or of code whose results stand after `# =>`. None if the lines are neither. */
export function readCalls(lines: string[]): ShownCall[] {
  const calls: ShownCall[] = [];
  const isDoctest = lines.some((line) => line.startsWith('>>> '));
  let open = false;
  for (const line of lines) {
    const last = calls.at(-1);
    if (!isDoctest) {
      const [code, result] = splitAtArrow(line) ?? [line];
      if (last && code === '' && result) last.result = result;
      else if (call.test(code) && result) calls.push({ code, result });
      else if (line.trim() !== '') calls.push({ code: line });
    } else if (line.startsWith('>>> ')) {
      calls.push({ code: line.slice(4) });
      open = true;
    } else if (line.trim() === '' || /^(?:>>>|"""|\x27{3})/.test(line)) open = false;
    else if (last && open && line.startsWith('...') && last.result === undefined) last.code += `\n${line.slice(4)}`;
    else if (last && open) last.result = last.result === undefined ? line : `${last.result}\n${line}`;
  }
  return calls.some(({ code, result }) => result !== undefined && (isDoctest || call.test(code))) ? calls : [];
}

export function isCall(code: string): boolean {
  return call.test(code);
}

export function renderCalls(calls: ShownCall[]): string {
  return calls
    .flatMap(({ code, result }) => [`>>> ${code.replaceAll('\n', '\n... ')}`, result ?? []].flat())
    .join('\n');
}

/** Whether these are calls of the code itself, and not what is typed to a calculator. `prose` may declare the function. */
export function callsTheCode(calls: ShownCall[], prose: string, project: Files | undefined): boolean {
  const declared = (name: string): boolean =>
    new RegExp(
      String.raw`\b(?:function|def|class|method) \x60?${name}\b|\b${name}(?:\([^)]*\))?\x60? (?:function|class)\b|\b${name}\([A-Za-z_]`,
    ).test(prose);
  return (
    calls.some(({ code }) => imports.test(code)) ||
    namesIn(calls).some((name) => declared(name) || homeOf(name, project))
  );
}

function namesIn(calls: ShownCall[]): string[] {
  return [...new Set(calls.flatMap(({ code }) => code.match(/(?<![\w.$])[A-Za-z_]\w*(?=(?:\.\w+)?\()/g) ?? []))].slice(
    0,
    20,
  );
}

function homeOf(name: string, project: Files = new Map()): string | undefined {
  const definition = new RegExp(String.raw`^(?:export )?(?:async )?(?:def|class|function|const) ${name}\b`, 'm');
  const homes = [...project].filter(([, text]) => definition.test(text));
  return homes.length === 1 ? homes[0]?.[0] : undefined;
}

/** The calls as a command that prints their results, or why they cannot be run. */
export function callScript(calls: ShownCall[], target: Target, project: Files | undefined): Script | string {
  if (calls.some(({ result = '' }) => /^Traceback |^\w*(?:Error|Exception)\b|^(?:raises|throws) /.test(result)))
    return 'it expects an exception';
  const home =
    namesIn(calls)
      .map((name) => homeOf(name, project))
      .find(Boolean) ?? target.entry;
  const imported = calls.some(({ code }) => imports.test(code));
  if (!imported && project && !project.has(home)) return 'it does not import what it calls';
  const path = imported && project && !project.has(home) ? undefined : home;
  const { title, callStep } = languageOfPath(path ?? '') ?? languageFor(target.language);
  if (!callStep) return `calls of ${title} code are not run as examples`;
  const step = callStep(calls, path);
  if (!step) return 'its result is not a plain value';
  const present = namesIn(calls).filter((name) => homeOf(name, project));
  const loading = [...calls.filter(({ code }) => imports.test(code)), ...present.map((code) => ({ code }))];
  return { files: {}, steps: [step], ...(project && { loadedBy: callStep(loading, path)?.command }) };
}
