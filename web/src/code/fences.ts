interface Stretch {
  /** Null for prose. */
  language: string | null;
  text: string;
}

/** A reply as prose and fenced code. A fence that is still open, as in a streaming reply, runs to the end. */
export function splitFences(reply: string): Stretch[] {
  const stretches: Stretch[] = [{ language: null, text: '' }];
  let fence = '';
  for (const line of reply.split('\n')) {
    const [, marks = '', tag = ''] = /^ {0,3}(`{3,}|~{3,})([^`]*)$/.exec(line.slice(0, 200)) ?? [];
    const current = stretches.at(-1) as Stretch;
    if (marks && !fence) {
      fence = marks;
      // An untagged block is usually named on the line above.
      const named = /\.(\w{1,5})\W{0,6}$/.exec(current.text.slice(-40))?.[1];
      stretches.push({ language: /^\w+/.exec(tag.trim())?.[0] ?? named ?? '', text: '' });
    } else if (fence && marks.startsWith(fence) && tag.trim() === '') {
      fence = '';
      stretches.push({ language: null, text: '' });
    } else current.text += `${line}\n`;
  }
  return stretches
    .map(({ language, text }) => ({ language, text: language === null ? text.trim() : text.trimEnd() }))
    .filter(({ text }) => text !== '');
}
