type Range = [start: number, end: number];

const word = String.raw`(?:\w+:)?(?:think|thinking|thought|reasoning|analysis|scratchpad|THINK|THINKING)`;
const bracketed = '(?:THINK|THINKING|think|thinking)';
/** The tags that model families put around their reasoning. */
const opening = String.raw`<\|?${word}\|?>|\[${bracketed}\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel(?:\|>analysis|>thought)`;
const closing = String.raw`<\|?/${word}\|?>|\[/${bracketed}\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<\|channel\|>final<\|message\|>|<channel\|>`;
const tokens = new RegExp(`(${opening})|(${closing})|^[ \\t]*(?:\`{3}|~~~)`, 'gm');

/** The stretches of a reply outside its reasoning. A tag in fenced code or in quotes is content. */
export function visibleRanges(text: string): Range[] {
  const first = text.startsWith('\uFEFF') ? 1 : 0;
  let ranges: Range[] = [];
  let from = first;
  let state: 'prose' | 'code' | 'thinking' = 'prose';
  let thought = false;
  for (const match of text.matchAll(tokens)) {
    const [token, opens, closes] = match;
    const quoted = /[`'"]/.test(text[match.index - 1] ?? '');
    if (!opens && !closes) {
      if (state !== 'thinking') state = state === 'code' ? 'prose' : 'code';
    } else if (closes) {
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
