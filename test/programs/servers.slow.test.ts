import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { team } from '../support/team.js';
import { checkOf, follow, plant, reportOf, type, writes } from './support.js';

const settings = { install: true };

// The examples differ from the replies in spacing and key order, and from the program in their port.
const notes = `Build a Flask app that keeps notes in SQLite. POST /notes stores a note and GET /notes lists them.

\`\`\`
$ curl -X POST -H 'Content-Type: application/json' -d '{"text": "milk"}' http://localhost:5000/notes
{"text": "milk", "id": 1}
$ curl http://localhost:5000/notes
[{"text": "milk", "id": 1}]
\`\`\``;
const flask = {
  'store.py': `import sqlite3


def connect():
    db = sqlite3.connect("notes.db")
    db.execute("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT)")
    return db


def add(text):
    with connect() as db:
        return db.execute("INSERT INTO notes (text) VALUES (?)", (text,)).lastrowid


def every():
    return [{"id": row[0], "text": row[1]} for row in connect().execute("SELECT id, text FROM notes")]
`,
  'main.py': `from flask import Flask, jsonify, request

import store

app = Flask(__name__)


@app.post("/notes")
def create():
    text = request.get_json()["text"]
    return jsonify(id=store.add(text), text=text), 201


@app.get("/notes")
def index():
    return jsonify(store.every())


if __name__ == "__main__":
    app.run(port=18431, debug=True)
`,
};
const startsEmpty = (route: string): string => `\`\`\`\n# starts empty\n$ curl -s localhost:8000${route}\n[]\n\`\`\``;

test('a Flask app with SQLite passes, and so do its delivered tests', async () => {
  const run = team(writes(flask, { '/cases/': startsEmpty('/notes') }));
  const report = reportOf(await run.build(notes, { settings }), 'passed');
  expect(checkOf(report, 'probe:start')?.detail).toContain('GET /notes 200');
  expect(run.read('requirements.txt')).toMatch(/^flask==\d/);
  expect(await follow(report, run.out)).toContain('Ran 2 tests');

  // What the user stored while trying the app does not reach the tests; a fault does.
  await type(`python3 -c "import store; store.add('mine')"`, run.out);
  expect(await type(report.commands.test, run.out)).toMatchObject({ ok: true });
  writeFileSync(join(run.out, 'store.py'), flask['store.py'].replace('row[1]', 'row[0]'));
  expect((await type(report.commands.test, run.out)).all).toContain('FAILED (failures=1)');
});

test('a Flask app with a wrong query fails, at that line', async () => {
  const run = team(writes(plant(flask, 'store.py', 'SELECT id, text', 'SELECT id, body')));
  const report = reportOf(await run.build(notes, { settings }), 'failed');
  expect(checkOf(report, 'example:1')?.detail).toContain('no such column: body');
  expect(checkOf(report, 'probe:start')?.locations?.[0]).toEqual({ path: 'store.py', line: 16 });
});

const todos = `Build an Express API in TypeScript for a to-do list. POST /todos adds one and GET /todos lists them.

\`\`\`
$ curl -X POST -H 'Content-Type: application/json' -d '{"title": "milk"}' http://localhost:3000/todos
{"id": 1, "title": "milk", "done": false}
$ curl http://localhost:3000/todos
[{"id": 1, "title": "milk", "done": false}]
\`\`\``;
const express = {
  'todos.ts': `export interface Todo { id: number; title: string; done: boolean }

export const todos: Todo[] = [];

export function add(title: string): Todo {
  const todo = { id: todos.length + 1, title, done: false };
  todos.push(todo);
  return todo;
}
`,
  'main.ts': `import express, { Request, Response } from 'express';
import { add, todos } from './todos';

const app = express();
app.use(express.json());
app.get('/todos', (_request: Request, response: Response) => response.json(todos));
app.post('/todos', (request: Request, response: Response) => response.status(201).json(add(request.body.title)));
app.listen(18432, '127.0.0.1');
`,
};

test('an Express API in TypeScript passes, and so do its delivered tests', async () => {
  const run = team(writes(express, { '/cases/': startsEmpty('/todos') }));
  const report = reportOf(await run.build(todos, { consent: async () => true }), 'passed');
  expect(report.packages).toMatchObject([{ name: 'express', status: 'installed' }]);
  expect(await follow(report, run.out)).toMatch(/pass 2\n/);

  writeFileSync(join(run.out, 'todos.ts'), express['todos.ts'].replace('done: false', 'done: true'));
  expect((await type(report.commands.test, run.out)).all).toMatch(/pass 1\n. fail 1\n/);
});

test('an Express API that parses no body fails, at that line', async () => {
  const run = team(writes(plant(express, 'main.ts', 'app.use(express.json());', '')));
  const report = reportOf(await run.build(todos, { settings }), 'failed');
  expect(checkOf(report, 'example:1')).toMatchObject({
    errorType: 'TypeError',
    locations: [{ path: 'main.ts', line: 7 }],
  });
});

test('delivered tests start a server that takes its port as an argument and does not reuse it', async () => {
  const main = `import http.server
import socketserver
import sys

socketserver.TCPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler).serve_forever()
`;
  const status = (path: string): string => `$ curl -s -o /dev/null -w '%{http_code}' localhost:18433/${path}`;
  const run = team(writes({ 'main.py': main }, { '/cases/': `\`\`\`\n# absent\n${status('none')}\n404\n\`\`\`` }));
  const requirement = `A web server that serves its folder, and listens on the port given as its argument.\n\n\`\`\`\n${status('main.py')}\n200\n\`\`\``;
  expect(await follow(reportOf(await run.build(requirement), 'passed'), run.out)).toContain('Ran 2 tests');
});
