// A node:test reporter that writes each outcome down at once, and notes whether the run reached its end.
import { appendFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const log = process.env.SUREFOOT_REPORT;
// Only the outermost runner reports: a test may start another as its subject.
delete process.env.SUREFOOT_REPORT;
const note = (record) => log && appendFileSync(log, `${JSON.stringify(record)}\n`);
const root = fileURLToPath(new URL('..', import.meta.url));

function describe(error) {
  const cause = error.cause ?? error;
  const lines = String(cause.stack).split('\n');
  const frame = lines.find((line) => /^ +at /.test(line) && line.includes(root));
  return String(cause).replace(/\n+/g, '\n').slice(0, 400).trim() + (frame ? `\n${frame.trim()}` : '');
}

export default async function* (events) {
  const names = [];
  const printed = new Map();
  note({ begun: true });
  for await (const { type, data } of events) {
    const path = resolve(data.file?.startsWith('file:') ? fileURLToPath(data.file) : (data.file ?? '.'));
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr') printed.set(path, ((printed.get(path) ?? '') + data.message).slice(0, 3000));
    if (type === 'test:plan' && data.nesting === 0) note({ ended: true });
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const { error } = data.details;
    if (data.details.type === 'suite' && (!error || error.failureType === 'subtestsFailed')) continue;
    const isFile = resolve(data.name) === path;
    const test = {
      file: relative(root, path),
      name: isFile ? '' : [...names.slice(0, data.nesting), data.name].join(' > '),
    };
    if (data.skip || data.todo) note({ ...test, status: 'not-run', detail: 'Skipped.' });
    else if (error) note({ ...test, status: 'fail', detail: (isFile && printed.get(path)) || describe(error) });
    else note({ ...test, status: 'pass', detail: '' });
  }
  yield '';
}
