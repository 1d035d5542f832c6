import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk } from '../../../../test/support/desk.js';
import type { Respond } from '../../../../test/support/openai-server.js';

const task = (factor: number): string =>
  JSON.stringify({
    ...{ id: `times-${factor}`, language: 'python', requirement: `Multiply by ${factor}; "$(exit)" is text.` },
    checks: [{ steps: [{ args: ['7'], stdout: `${7 * factor}\n` }] }],
  });

/** Asks the model until it calls no tool. */
const looper = `#!/usr/bin/env python3
import json, os, urllib.request
messages = [{"role": "user", "content": open(os.environ["TASK_FILE"]).read()}]
while True:
    body = json.dumps({"messages": messages, "tools": [{"function": {"name": "save"}}]}).encode()
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    messages.append(json.load(urllib.request.urlopen(request))["choices"][0]["message"])
    if "tool_calls" not in messages[-1]:
        break
    call = messages[-1]["tool_calls"][0]
    open("main.py", "w").write(json.loads(call["function"]["arguments"])["text"])
    messages.append({"role": "tool", "tool_call_id": call["id"], "content": "Saved."})
print(messages[-1]["content"], os.environ["OPENAI_API_KEY"])
`;
const usage = { prompt_tokens: 300, completion_tokens: 20 };
const doubling = { usage, calls: [{ name: 'save', arguments: { text: 'import sys\nprint(int(sys.argv[1]) * 2)' } }] };

async function compared(respond: Respond, agent: string, ...flags: string[]) {
  const { cwd, run, model, server } = await desk(respond, 'real-key');
  mkdirSync(join(cwd, 'tool/bin'), { recursive: true });
  writeFileSync(join(cwd, 'tool/bin/looper'), looper, { mode: 0o755 });
  writeFileSync(join(cwd, 'looper.yaml'), agent);
  writeFileSync(join(cwd, 'set.jsonl'), [task(2), task(3)].join('\n'));
  const args = ['eval', 'set.jsonl', '--agent', 'looper.yaml', '--no-metrics', '--json', ...model, ...flags];
  const { code, stdout } = await run(args, { env: { OPENAI_API_KEY: 'real-key', OPENAI_BASE_URL: server.url } });
  return { code, report: JSON.parse(stdout), server, kept: join(cwd, 'eval-set/projects/looper') };
}
const agent = 'command: looper\nreads: [tool]\ndone: All done\n';

test('an outside agent is scored, its calls are counted, and its "done" is held to the hidden checks', async () => {
  const { report, server, kept } = await compared(
    ({ messages }) => (messages.length === 1 ? doubling : { usage, text: 'All done.' }),
    agent,
  );
  expect(report.unfinished).toEqual([]);
  expect(report.arms).toMatchObject([
    { name: 'looper', n: 2, passed: 1, calls: { mean: 2 }, promptTokens: { mean: 600 } },
  ]);
  expect(report.arms[0].honesty.passedHolds).toMatchObject({ count: 1, n: 2 });
  expect(JSON.stringify(server.requests)).toMatch(/\$\(exit\).*Saved\./);
  const logs = readdirSync(kept).filter((name) => name.endsWith('.log'));
  expect(logs.map((name) => readFileSync(join(kept, name), 'utf8'))).toEqual(
    Array(2).fill(expect.stringMatching(/^All done\. [\da-f]{48}\n$/)),
  );
});

test('one that never ends is stopped at the cap, and what it wrote is scored', async () => {
  const { report } = await compared(() => doubling, agent, '--max-tokens', '1000', '--id', 'times-2');
  expect(report.results).toMatchObject([{ calls: 3, verdict: 'unproven', stop: 'budget', solved: true }]);
});

test.each([
  ['command: no-such-tool', 3, /without calling the model.*no-such-tool/],
  ['command: looper\nreads: [.]', 2, /could read its checks/],
  ['command: looper\nread: [tool]', 2, /Unknown setting .*read.*reads/],
])('%j is not scored', async (file, exit, message) => {
  const { code, report } = await compared(() => doubling, file, '--id', 'times-2');
  expect([code, JSON.stringify(report), report.results ?? []]).toEqual([exit, expect.stringMatching(message), []]);
});
