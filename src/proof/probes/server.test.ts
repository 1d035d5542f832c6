import { expect, it } from 'vitest';
import { findRoutes } from './server.js';

it.each([
  [
    '@app.route("/a/<int:id>")\n@app.route("/b", methods=["POST"])\n@app.route("/c", methods=["POST", "GET"])',
    '',
    ['/a/1', '/c'],
  ],
  ['app.get("/u/:id", f); app.post("/p", f); app.get("/*", f); app.get("/shutdown", f)', '', ['/u/1']],
  ['if self.path == "/health":', 'Serve `GET /items/{id}`.', ['/items/1', '/health']],
  ['@app.get("/add")', 'GET /add?a=X&b=2, then stop', ['/add?a=1&b=2']],
  ['', '$ curl localhost:80/x\n$ curl -X POST localhost:80/y\n$ curl -d a http://127.0.0.1/z', ['/x']],
  ['', '$ curl http://0.0.0.0:8000/x', ['/x']],
])('finds the GET routes of %j and %j', (code, requirement, routes) => {
  const project = { dir: '', entry: 'main.py', packages: [], files: new Map([['main.py', code]]) };
  expect(findRoutes(project, requirement)).toEqual(routes);
});
