const opening = '<think>';
const closing = '</think>';

/**
 * Some servers leave a model's thinking at the head of its answer. The returned function takes each new piece of
 * text and gives the part that belongs to the answer; `final` releases what was held back in doubt.
 */
export function thinkingFilter(): (piece: string, final?: boolean) => string {
  let state: 'undecided' | 'thinking' | 'after' | 'answer' = 'undecided';
  let held = '';
  return (piece, final = false) => {
    held += piece;
    if (state === 'undecided') {
      const head = held.trimStart();
      if (head.startsWith(opening)) state = 'thinking';
      else if (final || !opening.startsWith(head)) state = 'answer';
    }
    if (state === 'thinking') {
      const at = held.indexOf(closing);
      held = at < 0 ? held.slice(-closing.length) : held.slice(at + closing.length);
      if (at >= 0) state = 'after';
    }
    if (state === 'after') {
      held = held.trimStart();
      if (held !== '') state = 'answer';
    }
    if (state !== 'answer') return '';
    const visible = held;
    held = '';
    return visible;
  };
}
