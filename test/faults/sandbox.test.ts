import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { desk, program } from '../support/desk.js';
import { team } from '../support/team.js';

const example = (command: string): string =>
  `A Python command that prints the rate.\n\n\`\`\`\n${command}\n1.08\n\`\`\`\n`;
const fetching = (url: string): string =>
  program(`import urllib.request\nprint(urllib.request.urlopen("${url}").read().decode())`);
const statusOf = (stdout: string, source: string): string =>
  JSON.parse(stdout).report.checks.find((check: { source: string }) => check.source === source).status;

test.runIf(process.platform === 'linux')("a program reaches a host only on the user's word", async () => {
  let requests = 0;
  const server = createServer((_request, response) => response.end('1.08'))
    .on('request', () => requests++)
    .listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { build, cwd } = await desk(() => fetching(`http://${host}/`));
  writeFileSync(join(cwd, 'surefoot.yaml'), `allowHosts: ["${host}"]\n`);
  const requirement = example('$ python main.py');
  expect([statusOf((await build([requirement, '--json'])).stdout, 'example'), requests]).toEqual(['fail', 0]);
  expect(statusOf((await build([requirement, '--json', '--allow-hosts', host])).stdout, 'example')).toBe('pass');
  expect((await build([requirement, '--allow-hosts', `http://${host}/`])).stderr).toContain('must name hosts');
});

test('a mock that one command starts in the background is there for the next', async () => {
  const waits = 'import os, time\nwhile not os.path.exists("answered"):\n    time.sleep(0.05)\nprint(1.08)';
  const { build } = await desk(() => program(waits));
  const mock = `echo "import time; time.sleep(1); open('answered', 'w')" > mock.py`;
  const session = example(`$ ${mock}\n$ python3 mock.py &\n$ python main.py`);
  const { stdout } = await build([`It is started by \`python main.py\`. ${session}`, '--json']);
  expect(statusOf(stdout, 'example')).toBe('pass');
});

test('a requirement that asks for Redis gets one, of which the Programmer is told', async () => {
  const sentence = 'A Python command that keeps the rate in Redis and prints it.';
  const script = {
    '/spec/': `## Behaviours\n\n- ${sentence}\n\n## Stack\n\n- language: python\n- services: redis\n`,
    '^coding/': program('import os\nos.system("redis-cli -u $REDIS_URL incrbyfloat rate 1.08")'),
    '': '<INFO> Finished',
  };
  const requirement = example('$ python main.py').replace(/.*/, sentence);
  const run = team(script);
  const { report } = await run.build(requirement);
  expect(report?.checks.find(({ source }) => source === 'example')?.status).toBe('pass');
  expect(run.calls.find(({ key }) => key.startsWith('coding/'))?.prompt).toContain('REDIS_URL');
});
