import { expect, it } from 'vitest';
import { probe } from '../../../test/support/probe.js';

const node = (handler: string, port = '0'): Record<string, string> => ({
  'main.js': `require('http').createServer((req, res) => {\nif (req.url === '/items') { ${handler} }\nres.end('ok');\n}).listen(${port}, '127.0.0.1');`,
});
const flask = (body: string): Record<string, string> => ({
  'main.py': `from flask import Flask\napp = Flask(__name__)\n@app.get("/items/<int:n>")\ndef item(n):\n    return ${body}\napp.run(debug=True)\n`,
});

it.each(['auto', 'none'] as const)('finds the port and requests the routes (%s)', async (mode) => {
  const result = await probe('server', node(''), { mode });
  expect(result).toMatchObject({ status: 'pass', detail: expect.stringContaining('GET / 200, GET /items 200') });
});

it('offers a port to a server that takes it as an argument', async () => {
  expect((await probe('server', node('', 'Number(process.argv[2].trim())'))).status).toBe('pass');
});

it.each([
  ['answers 500', node('res.statusCode = 500;'), 'server-error', 'GET /items'],
  ['dies in a handler', node('missing();'), 'ReferenceError', 'GET /items'],
  ['never listens', { 'main.py': 'print("ready")' }, 'no-port', 'without listening'],
  ['crashes at start', { 'main.py': 'serve()' }, 'NameError', 'Before it listened'],
])('fails a server that %s', async (_name, files, errorType, detail) => {
  expect(await probe('server', files)).toMatchObject({
    status: 'fail',
    errorType,
    detail: expect.stringContaining(detail),
  });
});

it('passes a Flask app, and points at a fault in it', async () => {
  const good = await probe('server', flask('str(n)'), { install: ['flask'] });
  expect(good).toMatchObject({ status: 'pass', detail: expect.stringContaining('GET / 404, GET /items/1 200') });
  expect(await probe('server', flask('str(n / 0)'), { install: ['flask'] })).toMatchObject({
    status: 'fail',
    errorType: 'ZeroDivisionError',
    locations: [{ path: 'main.py', line: 5 }],
  });
});
