import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { quote } from 'shell-quote';
import type { Case } from '../../core/evidence.js';
import { acceptsEqualJson, type CaseSetting, dataFile, isRequest, linesOf, portable, shownPort } from '../cases.js';
import type { Typed } from '../language.js';
import { literal } from './source.js';

/** A case as the runners of compiled languages take it. Each text is a literal in quotes. */
export interface DeliveredCase {
  name: string;
  title: string;
  /** 0 unless the case needs the server. */
  port: number;
  files: [path: string, text: string][];
  /** In each, `program` is the built program. `match` is exact, json, prompts or any; an `exit` of -1 is any but a crash. */
  steps: [command: string, stdin: string, stdout: string, match: string, exit: number][];
}

/** Finds a language's ways to start its program in a shell line. The first group is what stands before. */
export const launching = (launcher: string): RegExp =>
  new RegExp(`((?:^|[|;&(]\\s*)(?:\\w+=\\S* )*)(${launcher})(?=\\s|$)`, 'g');

export function deliveredCases(cases: Case[], { launcher, builder }: Typed, setting: CaseSetting): DeliveredCase[] {
  return cases.map(({ source, title, files, steps }, index) => {
    const request = steps.find(isRequest);
    const port = request ? Number(shownPort(request)?.match(/^\d{4,5}$/)?.[0] ?? 8000) : 0;
    return {
      name: `${source === 'example' ? 'example' : 'case'}_${index + 1}`,
      title: title.replace(/\s+/g, ' ').replaceAll('\\', '/').slice(0, 90).trim(),
      port,
      files: Object.entries(files).map(([path, text]) => [literal(path), literal(text)]),
      steps: steps.map((step) => {
        const command = portable(step, port)
          .replace(launching(launcher), '$1program')
          .replace(launching(builder), '$1true');
        const json = isRequest(step) || acceptsEqualJson(setting.requirement);
        const match =
          step.stdout === undefined ? 'any' : setting.kind === 'interactive' ? 'prompts' : json ? 'json' : 'exact';
        const shown = linesOf(stripVTControlCharacters(step.stdout ?? '')).join('\n');
        return [literal(command), literal(step.stdin ?? ''), literal(shown), literal(match), step.exit ?? -1];
      }),
    };
  });
}

/** The runner, told how to copy the project: without what was built, and without the data that the program stored. */
export function runnerText(runner: URL, { files }: CaseSetting): string {
  const delivered = [...files.keys()].filter((path) => dataFile.test(path) && !path.includes('/'));
  const stored = /\(\?:(.*)\)/.exec(dataFile.source)?.[1] ?? '';
  const kept = delivered.map((path) => `[ "$f" = ${quote([path])} ] || `).join('');
  const copy = `for f in *; do if ${kept}[[ ! $f =~ ^target$|\\.(${stored})$ ]]; then cp -R -- "$f" "$HOME"; fi; done`;
  return readFileSync(runner, 'utf8').replace('"{copy}"', () => literal(copy));
}
