import type { Readable, Writable } from 'node:stream';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
import { SurefootError } from '../../core/error.js';
import { withHome } from '../../core/paths.js';
import { version } from '../../core/version.js';
import { listRuns, showRun } from '../../run/inspect.js';
import { build, resume } from '../../run/start/build.js';
import { change } from '../../run/start/change.js';
import type { RunOptions } from '../../run/start/options.js';
import { review } from '../../run/start/review.js';
import { verify } from '../../run/start/verify.js';
import { answer, type Calls, createCalls, described, failure } from './calls.js';

const text = (description: string): z.ZodString => z.string().min(1).describe(description);
const folder = (description: string): z.ZodString => text(description).overwrite((path) => withHome(path));
const repo = folder("The project's folder. By default the repository that the server was started in.").optional();
const background = z.boolean().optional().describe("Answer at once with the run's id; then ask run_status.");
const run = text("A run's id.");

/** Serves until the client closes its end or `options.signal` aborts. Runs that are still going are stopped, resumably. */
export async function serveMcp(stdin: Readable, stdout: Writable, options: RunOptions): Promise<void> {
  const server = new McpServer({ name: 'surefoot', version });
  const calls = createCalls(options);
  addTools(server, calls, options);
  const ended = new Promise<void>((resolve) => {
    server.server.onclose = resolve;
    stdin.once('end', resolve).once('close', resolve);
    options.signal?.addEventListener('abort', () => resolve());
  });
  await server.connect(new StdioServerTransport(stdin, stdout));
  await ended;
  await calls.close();
  await server.close();
}

/** The model, the limits and the sandbox are set by whoever starts the server. No argument of a tool reaches them. */
function addTools(server: McpServer, calls: Calls, shared: RunOptions): void {
  server.registerTool(
    'build',
    {
      description: 'Build a new, tested program from a requirement. The verdict is passed, unproven or failed.',
      inputSchema: z.strictObject({
        requirement: text('What the program should do. Examples of commands and their output become checks.'),
        out: folder('A new or empty folder for the program.').optional(),
        language: text('Such as python or javascript.').optional(),
        background,
      }),
      annotations: { destructiveHint: false },
    },
    ({ requirement, out, language, background }, extra) => {
      const settings = { ...shared.settings, ...(language && { language }) };
      return calls.run((options) => build(requirement, { ...options, out, settings }), extra, background);
    },
  );
  server.registerTool(
    'change',
    {
      description: 'Change an existing project and check the result. It makes a new git branch and a patch.',
      inputSchema: z.strictObject({
        request: text('What to change, or the bug to mend.'),
        repo,
        apply: z.boolean().optional().describe('Write the change into the folder instead of making a branch.'),
        background,
      }),
    },
    ({ request, repo, apply, background }, extra) =>
      calls.run((options) => change(request, { ...options, repo, apply }), extra, background),
  );
  server.registerTool(
    'verify',
    {
      description:
        'Judge whether code is proven to work, by its tests and by faults put into its new lines. It changes nothing.',
      inputSchema: z.strictObject({
        requirement: text('What the code is meant to do. With it, a Tester writes tests of each part.').optional(),
        base: text(
          'Judge all since this commit. By default the uncommitted work, or else the whole project.',
        ).optional(),
        model: z.boolean().optional().describe('False: call no model, even with a requirement.'),
        repo,
        background,
      }),
      annotations: { readOnlyHint: true },
    },
    ({ background, ...input }, extra) => calls.run((options) => verify({ ...options, ...input }), extra, background),
  );
  server.registerTool(
    'review',
    {
      description: 'Review the staged changes, a commit or a range. A finding that a check confirms says so.',
      inputSchema: z.strictObject({
        range: text('A commit, or a range such as main..HEAD. By default the staged changes.').optional(),
        description: text('What the change is meant to do.').optional(),
        repo,
        background,
      }),
      annotations: { readOnlyHint: true },
    },
    ({ background, ...input }, extra) => calls.run((options) => review({ ...options, ...input }), extra, background),
  );
  server.registerTool(
    'run_status',
    {
      description: 'The state and result of a run. Without an id, the ten newest runs.',
      inputSchema: z.strictObject({ run: run.optional() }),
      annotations: { readOnlyHint: true },
    },
    async ({ run }) => {
      if (run) return showRun(run, shared).then(described, failure);
      const runs = await listRuns({ ...shared, limit: 10 });
      return answer({ runs: runs.map((each) => ({ ...each, requirement: each.requirement.slice(0, 200) })) });
    },
  );
  server.registerTool(
    'cancel_run',
    { description: 'Stop a run that was started in the background.', inputSchema: z.strictObject({ run }) },
    async ({ run }) =>
      (await calls.cancel(run))
        ? showRun(run, shared).then(described, failure)
        : failure(new SurefootError('usage', `This server is not doing the run ${run}.`)),
  );
  server.registerTool(
    'resume_run',
    { description: 'Continue a run that was stopped.', inputSchema: z.strictObject({ run, background }) },
    ({ run, background }, extra) => calls.run((options) => resume(run, options), extra, background),
  );
}
