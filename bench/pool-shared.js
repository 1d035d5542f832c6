export function fail(error) {
  console.error([error.message, error.hint].filter(Boolean).join('\n'));
  process.exit(error.kind === 'usage' ? 2 : 3);
}

export function table(headings, rows) {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
