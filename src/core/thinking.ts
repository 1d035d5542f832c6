type Range = [start: number, end: number];

/** The stretches of a reply outside its reasoning. A tag in fenced code or in quotes is content. */
export function visibleRanges(text: string): Range[] {
  const first = text.startsWith('\uFEFF') ? 1 : 0;
  let ranges: Range[] = [];
  let from = first;
  let state: 'prose' | 'code' | 'thinking' = 'prose';
  let thought = false;
  for (const match of text.matchAll(
    /<\/?(?:(?:seed:)?think|thinking|thought|reasoning)>|\[\/?THINK\]|^[ \t]*(?:```|~~~)/gm,
  )) {
    const [token] = match;
    const quoted = /[`'"]/.test(text[match.index - 1] ?? '');
    if (!/[>\]]$/.test(token)) {
      if (state !== 'thinking') state = state === 'code' ? 'prose' : 'code';
    } else if (token[1] === '/') {
      // Some chat templates write the opening tag themselves, so the reply has only the closing one.
      const unopened = state === 'prose' && !thought && !quoted;
      if (state !== 'thinking' && !unopened) continue;
      if (unopened) ranges = [];
      from = match.index + token.length;
      const fenceFollows = /^[ \t]*(?:```|~~~)/.test(text.slice(from, from + 8));
      state = fenceFollows ? 'code' : 'prose';
      thought = true;
    } else if (state === 'prose' && !quoted && opensThought(text, match.index, token)) {
      ranges.push([from, match.index]);
      state = 'thinking';
    }
  }
  if (state !== 'thinking') ranges.push([from, text.length]);
  return ranges.filter(([start, end]) => end > start);
}

/** With a space on both sides in mid-line, the tag is a word of a sentence. */
function opensThought(text: string, at: number, tag: string): boolean {
  return !/\S $/.test(text.slice(Math.max(0, at - 2), at)) || text[at + tag.length] !== ' ';
}
