import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { SurefootError } from '../../core/error.js';
import type { Shared } from './shapes.js';

const built = new URL('../../../dist/web/', import.meta.url);
const icon =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='%23168a74'%3E%3Crect x='1' y='16' width='11' height='6' rx='3'/%3E%3Crect x='6.5' y='9' width='11' height='6' rx='3'/%3E%3Crect x='12' y='2' width='11' height='6' rx='3' fill='%23e8862a'/%3E%3C/svg%3E";

/** The whole app as one page, fonts included. With `shared` it holds its own data and may contact nothing. */
export async function page(shared?: Shared): Promise<string> {
  const [source, style] = await Promise.all([readBuilt('studio.js'), readBuilt('studio.css')]);
  // Inside a script element, the HTML parser acts on these wherever they stand.
  const script = source.replace(/<(?=\/script|!--)/gi, '\\x3c');
  const data = JSON.stringify(shared ?? null).replaceAll('<', '\\u003c');
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "style-src 'unsafe-inline'",
    'font-src data:',
    'img-src data: blob:',
    `connect-src ${shared ? "'none'" : "'self'"}`,
    `frame-src ${shared ? "'none'" : 'http://*.localhost:*'}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Surefoot</title>
<link rel="icon" href="${icon}">
<style>${style}</style>
</head>
<body>
<div id="root"></div>
<noscript>This page needs JavaScript.</noscript>
<script id="shared" type="application/json">${data}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}

function readBuilt(name: string): Promise<string> {
  return readFile(new URL(name, built), 'utf8').catch((cause: unknown) => {
    throw new SurefootError('setup', "The studio's page has not been built.", { hint: 'Run: npm run build', cause });
  });
}
