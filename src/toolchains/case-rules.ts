import type { Case, CaseStep } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { ProgramKind } from '../core/task.js';

/** What decides how cases are run and compared, so that the delivered tests judge as the checks did. */
export interface CaseSetting {
  requirement: string;
  kind: ProgramKind;
  files: Files;
}

export const plainSetting: CaseSetting = { requirement: '', kind: 'command', files: new Map() };

export const readsArguments =
  /\bargv\b|\b(argparse|optparse|parseArgs|commander|yargs|docopt)\b|(import|from) (click|typer|fire)\b/;
export const demandsPortVariable = /environ\[["']PORT["']\]|(getenv|environ\.get)\(["']PORT["']\)(?!\s*or\b)/;

/** The names that examples give this machine, as a pattern. */
export const loopback = String.raw`(?:localhost|127\.0\.0\.1|0\.0\.0\.0)`;
/** Where a request goes: what leads up to the host, and its port. After a colon, it is a header's or a field's value. */
const address = new RegExp(String.raw`((?<![:,])\s['"]?(?:http://)?)${loopback}(?::(\d+))?(?=[/?'"\s|;&>)]|$)`, 'g');
const layoutMatters =
  /\b(?:indent\w*|pretty\w*|compact\w*|minif\w+|sort\w* (?:the |its )?keys|keys (?:\w+ )?sorted)\b/i;
export const dataFile = /\.(?:db|sqlite3?|json|csv|txt|log|dat|pickle|pkl)$/;

/** The requirement speaks of JSON and not of its layout. */
export function acceptsEqualJson(requirement: string): boolean {
  return /\bJSON\b/.test(requirement) && !layoutMatters.test(requirement);
}

export function isRequest({ command }: CaseStep): boolean {
  return /\bcurl /.test(command) && command.search(address) >= 0;
}

/** The port that a request is shown with. */
export function shownPort({ command }: CaseStep): string | undefined {
  return [...command.matchAll(address)][0]?.[2];
}

/** A step's command with a request sent to `port`, which the delivered tests fill in when they run. */
export function portable(step: CaseStep, port: number | '{port}' = '{port}'): string {
  return isRequest(step) ? step.command.replace(address, `$1localhost:${port}`) : step.command;
}

/** The shell line that starts the server for these cases, or null if none of them sends a request. */
export function serverLine(start: string, cases: Case[], { files }: CaseSetting): string | null {
  const request = cases.flatMap(({ steps }) => steps).find(isRequest);
  if (!request) return null;
  const port = shownPort(request) ?? '8000';
  const has = (pattern: RegExp): boolean => [...files.values()].some((text) => pattern.test(text));
  const line = has(demandsPortVariable) ? `PORT=${port} ${start}` : start;
  return has(readsArguments) ? `${line} || ${line} ${has(/--port\b/) ? '--port ' : ''}${port}` : line;
}

/** Tells what a program stored while someone tried it from the data files that were delivered with it. */
export function storedData({ files }: CaseSetting): { pattern: string; except: string[] } {
  const names = [...files.keys()].map((path) => path.slice(path.lastIndexOf('/') + 1));
  return { pattern: dataFile.source, except: [...new Set(names.filter((name) => dataFile.test(name)))] };
}
