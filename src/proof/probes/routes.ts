import { loopback } from '../../toolchains/cases.js';
import type { Project } from '../../toolchains/language.js';
import { sources } from './probe.js';

const maxRoutes = 20;

const inUrl = new RegExp(String.raw`${loopback}(?::[\w$]+)?(/[^\s\x60"']{0,200})`);
const inCode = [
  /\.get\(\s*["'`](\/[^"'`\s]{0,200})["'`]/g,
  // A route that lists its methods counts only if GET is among them.
  /\.route\(\s*["'`](\/[^"'`\s]{0,200})["'`](?![^)]{0,100}methods\s*=\s*[[(](?![^\])]{0,100}GET))/g,
  /\b(?:path|pathname|url)\s*===?\s*["'`](\/[^"'`\s]{0,200})["'`]/g,
  /\bcase\s+["'`](\/[^"'`\s]{0,200})["'`]/g,
];

/** The GET routes that the requirement and the code show, with sample values for their parameters. */
export function findRoutes(project: Project, requirement: string): string[] {
  const asked = [...requirement.matchAll(/\bGET`?\s+`?(\/[^\s`"']{0,200})/g)].map((match) => match[1] ?? '');
  const curled = requirement
    .split('\n')
    .filter(
      (line) =>
        /\bcurl\b/.test(line) && !/\s(-X\s*(?!GET)\w|-[dFT]\b|--(data|json|form|request (?!GET)))|\\\s*$/.test(line),
    )
    .flatMap((line) => inUrl.exec(line)?.[1] ?? []);
  const coded = sources(project).flatMap(([, text]) =>
    inCode.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match[1] ?? '')),
  );
  const stated = [...curled, ...asked].map((route) => fill(route.replace(/[.,;:)]+$/, '')));
  // A route that the requirement shows with a query is not also asked for without one.
  const queried = new Set(stated.filter((route) => route.includes('?')).map((route) => route.split('?')[0]));
  const routes = [...stated, ...coded.map(fill).filter((route) => !queried.has(route))];
  return [...new Set(routes)]
    .filter((route) => !/[*(\\^$]|shutdown|\/(quit|exit|stop)\b/.test(route))
    .slice(0, maxRoutes);
}

function fill(route: string): string {
  return route.replace(/<[^>]*>|\{[^}]*\}|(?<=\/):\w+\??|(?<==)([A-Z]+|\.*|…)(?=&|$)/g, '1');
}
