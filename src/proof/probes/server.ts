import type { Box, Exit } from '../../sandbox/sandbox.js';
import { scriptCommand } from '../../sandbox/script.js';
import { loopback } from '../../toolchains/cases.js';
import type { Project } from '../../toolchains/language.js';
import type { Bench } from '../bench.js';
import { blameSurroundings, failure, inFreshBox, type Outcome, sources, withheld } from './probe.js';
import { type Address, startServer } from './start-server.js';

/** `status` is null where there was no HTTP reply. */
type Reply = { route: string; status: number | null; body: string };

const serverChatter = /GET .* HTTP\/1\.1|^ \* |^-{10}|development server|Press CTRL\+C/;

export function probeServer(bench: Bench): Promise<Outcome> {
  return inFreshBox(bench, async (box) => {
    const started = await startServer(box, bench.toolchain, bench.project);
    if ('failure' in started) return neverListened(bench, started.failure);
    const declared = findRoutes(bench.project, bench.requirement);
    const routes = declared.some((route) => route.startsWith('/?')) ? declared : [...new Set(['/', ...declared])];
    const replies = await request(box, started, routes, declared);
    const exit = await started.running.stop();

    const last = replies.at(-1);
    const when = `On GET ${last?.route ?? '/'}`;
    if (exit.limit || exit.code) return blameSurroundings(bench, exit) ?? failure(bench, exit, when);
    // A server survives an error in a handler, so its log is read as if it had ended there.
    const crash = bench.toolchain.crash({ ...exit, code: 1 }, bench.project);
    const faulty = last && (isFault(last.status, declared.includes(last.route)) || (last.status === null && crash));
    if (faulty) {
      const log = exit.stderr
        .split('\n')
        .filter((line) => !serverChatter.test(line.slice(0, 300)))
        .join('\n');
      const answer = last.status === null ? 'gave no reply' : `answered ${last.status}`;
      return (
        blameSurroundings(bench, exit) ?? {
          status: 'fail',
          detail: `${when}, the server ${answer}.`,
          said: crash ? log : last.body || log,
          errorType: crash?.errorType ?? (last.status === null ? 'no-reply' : 'server-error'),
          ...(crash && { locations: crash.locations }),
        }
      );
    }
    const list = replies.map(({ route, status }) => `GET ${route} ${status ?? 'got no HTTP reply'}`).join(', ');
    return { status: 'pass', detail: `The server listens: ${list}. Bodies and other methods were not checked.` };
  });
}

/** A server need not answer a route that nothing declares; 501 is how Python's own says that it takes no GET. */
function isFault(status: number | null, declared: boolean): boolean {
  return status === null ? declared : status >= 500 && status !== 501;
}

function neverListened(bench: Bench, exit: Exit): Outcome {
  const blamed = blameSurroundings(bench, exit);
  if (blamed) return blamed;
  if (bench.sandbox.name !== 'bubblewrap' && /EADDRINUSE|Address already in use/.test(exit.stderr)) {
    return { status: 'not-run', detail: 'Another program on this machine is using its port.' };
  }
  if (exit.limit === 'time' || (exit.code === 0 && !exit.limit)) {
    const how = exit.limit ? 'kept running' : 'ended';
    return { status: 'fail', errorType: 'no-port', detail: `The program ${how} without listening on any port.` };
  }
  const need = exit.limit ? null : withheld(bench, exit);
  const offeredPort = need === 'arguments' && bench.toolchain.crash(exit, bench.project);
  if (need && !offeredPort) return { status: 'not-run', detail: `The server does not start without ${need}.` };
  return failure(bench, exit, 'Before it listened on a port');
}

/** Stops at the first fault, so that the end of the server's log belongs to it. */
async function request(box: Box, { host, port }: Address, routes: string[], declared: string[]): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (const route of routes) {
    const exit = await box.run({ argv: scriptCommand(get, { host, port, route }), timeMs: 10_000 });
    const reply: Reply = exit.code === 0 ? JSON.parse(exit.stdout) : { route, status: null, body: '' };
    replies.push(reply);
    if (isFault(reply.status, declared.includes(route))) break;
  }
  return replies;
}

/** Runs in the box. It follows no redirect, and does not wait for the end of a good reply, which may be a stream. */
function get(load: NodeJS.Require, { host, port, route }: Address & { route: string }): void {
  const http: typeof import('node:http') = load('node:http');
  function report(status: number | null, body: string): void {
    console.log(JSON.stringify({ route, status, body: body.slice(0, 1000) }));
    // The server may log an error just after it replies.
    setTimeout(() => process.exit(0), status !== null && status < 500 ? 0 : 200);
  }
  const path = route.replace(/[^!-~]+/g, encodeURIComponent);
  const outcome = new Promise<[number | null, string]>((resolve) => {
    const request = http.get({ host, port, path }, (response) => {
      const status = response.statusCode ?? null;
      if (status === null || status < 500) resolve([status, '']);
      response.once('data', (chunk) => resolve([status, String(chunk)])).on('close', () => resolve([status, '']));
    });
    request.on('error', () => resolve([null, '']));
  });
  void outcome.then(([status, body]) => report(status, body));
}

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
