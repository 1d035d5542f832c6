// How often the file with the bug reaches the first prompt of `change`.
// Usage: npm run build && node bench/repo-find.js BUGS.json [window]
// BUGS.json is a list of {repo, request, file, line}: a folder, a user's report, and where the bug is.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { firstPrompt } from './repo-prompt.js';

const rows = [];
for (const { repo, request, file, line } of JSON.parse(readFileSync(process.argv[2], 'utf8'))) {
  const { prompt } = await firstPrompt(repo, request, Number(process.argv[3] ?? 8000));
  const text = readFileSync(join(repo, file), 'utf8').replaceAll('\r\n', '\n');
  const around = text.split('\n').slice(Math.max(0, line - 3), line + 2);
  const [whole, faultyLines] = [prompt.includes(text.trimEnd()), prompt.includes(around.join('\n').trimEnd())];
  rows.push({
    file,
    chars: text.length,
    whole,
    shown: prompt.includes(`\n${file}\n\`\`\``),
    faultyLines,
    named: prompt.includes(file),
  });
}
console.table(rows);
for (const key of ['whole', 'shown', 'faultyLines', 'named'])
  console.log(`${key}: ${rows.filter((row) => row[key]).length} of ${rows.length}`);
