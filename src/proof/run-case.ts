import { setTimeout as sleep } from 'node:timers/promises';
import type { Case, CaseStep } from '../core/evidence.js';
import type { Box, Exit } from '../sandbox/sandbox.js';
import { renderCommand } from '../spec/cases.js';
import { callsOf, isFed, isRequest, programArguments } from '../spec/shell.js';
import { acceptsEqualJson, linesOf, outputMatches, portable, shownPort } from '../toolchains/cases.js';
import { languageFor } from '../toolchains/index.js';
import { clip, limits, missingTool, steady, trimTraceback, wasKilled } from '../toolchains/printed.js';
import { type Bench, inBox, notRun, type Outcome } from './bench.js';
import { blameSurroundings, unbuilt } from './probes/probe.js';
import { startServer } from './probes/start-server.js';

type Fault = Pick<Outcome, 'detail' | 'errorType' | 'locations'>;

/** Runs a case's steps in one fresh box, up to the first that goes wrong. */
export function runCase(testCase: Case, bench: Bench): Promise<Outcome> {
  return inBox(bench, async (box) => {
    const failure = await unbuilt(
      bench,
      box,
      testCase.steps.map(({ command }) => command),
    );
    if (failure) return failure.status === 'fail' ? notRun('The program does not build.') : failure;
    for (const [path, text] of Object.entries(testCase.files)) await box.write(path, text);
    const request = testCase.steps.find(sendsRequest);
    if (!request) return runSteps(testCase.steps, box, bench);

    // A port such as 80 needs rights that no box has.
    const shown = shownPort(request)?.match(/^\d{4,5}$/)?.[0];
    const server = await startServer(box, bench.toolchain, bench.project, shown ? { port: Number(shown) } : {});
    if ('failure' in server) {
      const crash = crashOf(server.failure, box, bench);
      const detail = `The server did not start, so no request could be sent.\n${crash?.detail ?? errorsOf(server.failure, box, bench)}`;
      const errorType = server.failure.limit === 'time' ? 'timeout' : 'no-server';
      return { status: 'fail', errorType, ...crash, detail: detail.trimEnd() };
    }
    if (shown && Number(shown) !== server.port && fixesPort(bench.requirement, shown)) {
      const detail = `The server listens on ${server.port < 32_768 ? `port ${server.port}` : 'another port'}, but the requirement says ${shown}.`;
      return { status: 'fail', errorType: 'wrong-port', detail };
    }
    const outcome = await runSteps(testCase.steps, box, bench, server.port);
    if (outcome.status !== 'fail') return outcome;
    // A handler's error reaches the client as a bare 500; the cause is in the server's own output,
    // where it may be logged just after the reply.
    await sleep(200);
    const crash = crashOf({ ...(await server.running.stop()), code: 1, limit: null }, box, bench);
    return crash
      ? { ...outcome, ...crash, detail: `${outcome.detail}\nThe server reported:\n${crash.detail}` }
      : outcome;
  });
}

function sendsRequest({ command }: CaseStep): boolean {
  return callsOf(command).some(isRequest);
}

async function runSteps(steps: CaseStep[], box: Box, bench: Bench, port?: number): Promise<Outcome> {
  const printed: string[] = [];
  const output = (): string => clip(printed.join('\n'), 40);
  for (const [index, step] of steps.entries()) {
    const command = port && sendsRequest(step) ? aimAt(port, step) : step.command;
    // Some examples rely on `echo -e` and `<<<`, which plain sh lacks.
    const exit = await box.run({ argv: ['bash', '-c', command], stdin: step.stdin, timeMs: bench.stepMs });
    const tool = missingTool(exit);
    if (tool) return notRun(`It needs \`${tool}\`, which is not installed.`);
    printed.push(...linesOf(steady(exit.stdout, [box.workDir])).slice(0, 1000));
    const fault = faultOf(step, exit, box, bench);
    if (fault) {
      const excused = blameSurroundings(bench, exit);
      if (excused) return excused;
      const typed = steps.slice(0, index + 1).map((done) => `$ ${renderCommand(done)}`);
      return { status: 'fail', ...fault, detail: `${clip(typed.join('\n'), 16)}\n${fault.detail}`, output: output() };
    }
  }
  return { status: 'pass', detail: '', output: output() };
}

/** An example's port is only an illustration unless the prose fixes it. */
function fixesPort(requirement: string, port: string): boolean {
  const naming = new RegExp(`(?:\\bport\\W{1,3}|(?:localhost|\\.[01]):)${port}\\b`, 'i');
  return requirement.split('\n').some((line) => naming.test(line.replace(/^\s*\$ .*|\bcurl [^`]*/g, '')));
}

/** Curl's progress meter is turned off, since it holds timings. */
function aimAt(port: number, step: CaseStep): string {
  return portable(step, port).replace(/\bcurl /g, 'curl -sS ');
}

function faultOf(step: CaseStep, exit: Exit, box: Box, bench: Bench): Fault | undefined {
  const got = steady(exit.stdout, [box.workDir]);
  const expected = step.stdout === undefined ? [] : [section('Expected', step.stdout)];
  const explain = (...lines: (string | undefined)[]): string =>
    [...lines, whyPrompted(step, exit, bench)].filter(Boolean).join('\n');

  if (exit.limit) {
    const { errorType, detail } = limits[exit.limit];
    return { errorType, detail: explain(...expected, detail) };
  }
  const matches =
    step.stdout === undefined ||
    outputMatches(step.stdout, exit.stdout, step.stdin ?? step.command.replace(/\\n|['"]/g, '\n'), {
      json: sendsRequest(step) || acceptsEqualJson(bench.requirement),
      prompts: bench.target.kind === 'interactive',
    });
  const merged = step.command.includes('2>&1') ? { ...exit, stderr: exit.stdout } : exit;
  const crash = exit.code === 0 && matches ? undefined : crashOf(merged, box, bench);
  // At a terminal, a menu would still be waiting when the example's input ends.
  const ranOutOfInput = crash?.errorType === 'EOFError' && bench.target.kind === 'interactive' && step.stdout;
  if (crash && !(ranOutOfInput && matches)) {
    return { ...crash, detail: explain(...expected, got.trim() && section('Got', got), 'It crashed:', crash.detail) };
  }
  const stderr = errorsOf(exit, box, bench);
  const errors = stderr && `Standard error:\n${stderr}`;
  if (!matches) {
    const difference = firstDifference(step.stdout ?? '', got);
    return { errorType: 'wrong-output', detail: explain(...expected, section('Got', got), difference, errors) };
  }
  const own = languageFor(bench.target.language).typed?.exitCode?.exec(exit.stderr)?.[1];
  if (step.exit !== undefined && exit.code !== step.exit && Number(own) !== step.exit && !ranOutOfInput) {
    return { errorType: 'wrong-exit', detail: explain(`Expected exit code ${step.exit}, got ${exit.code}.`, errors) };
  }
  return undefined;
}

function crashOf(exit: Exit, box: Box, bench: Bench): Fault | undefined {
  const crash = bench.toolchain.crash(exit, bench.project);
  if (crash) return { ...crash, detail: errorsOf(exit, box, bench) };
  return wasKilled(exit) ? { errorType: 'signal', detail: 'A signal ended it.' } : undefined;
}

function errorsOf({ stderr }: Exit, box: Box, { project }: Bench): string {
  return trimTraceback(steady(stderr, [box.workDir, project.dir]));
}

function section(label: string, text: string): string {
  return text.trim() === '' ? `${label} no output.` : `${label}:\n${clip(text)}`;
}

/** Said only where clipping may have hidden it. */
function firstDifference(expected: string, got: string): string | undefined {
  const [wanted, printed] = [linesOf(expected), linesOf(got)];
  const at = wanted.findIndex((line, index) => line !== printed[index]);
  if (at < 6) return undefined;
  return clip(`Line ${at + 1} should be: ${wanted[at]}\nLine ${at + 1} is: ${printed[at] ?? '(missing)'}`);
}

function whyPrompted(step: CaseStep, { stdout, stderr }: Exit, { target }: Bench): string | undefined {
  const call = callsOf(step.command).find((candidate) => programArguments(candidate, target));
  if (!call) return undefined;
  const args = programArguments(call, target) ?? [];
  const fed = isFed(step, target);
  if (!fed && args.length > 0 && (/^EOFError\b/m.test(stderr) || /[:?>] ?$/.test(stdout.slice(-2)))) {
    return `The program asked for input, but the values are given as command-line arguments (${clip(args.join(' '))}). It must read them from there and not prompt.`;
  }
  const first = linesOf(step.stdout ?? '')[0];
  const at = first ? stdout.indexOf(first) : -1;
  const prompted =
    fed &&
    target.kind === 'command' &&
    at > 0 &&
    /^(?:enter|please|type|input)\b[^\n]*[:?] ?$/i.test(stdout.slice(0, at));
  return prompted
    ? 'The program printed a prompt before its answer. It must read standard input without one.'
    : undefined;
}
