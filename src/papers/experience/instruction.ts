import type { Message } from '../../core/model.js';
import type { Lesson } from './entry.js';

export interface Change extends Pick<Lesson, 'requirement' | 'before' | 'after'> {
  /** What the checks found along the way that the shortcut saves. */
  failures: string[];
}

/** Asks for the instruction that would have led straight from one node to the other. */
export function instructionPrompt({ requirement, before, after, failures }: Change): Message[] {
  const parts = [
    `A customer asked for this:\n${requirement}`,
    before && `The code at first:\n${before}`,
    failures.length > 0 && `Failed checks on the way:\n${failures.join('\n')}`,
    `The code that worked:\n${after}`,
    before
      ? 'Write the instruction that would lead a programmer straight from the first code to the code that worked. Say what was wrong and what to do instead.'
      : 'Write the instruction that would lead a programmer straight to the code that worked. Say what the program does and how to go about it.',
    'Use two to four plain sentences, and no code block.',
  ];
  return [
    { role: 'system', content: 'You lead a software team, and you note what its finished projects taught.' },
    { role: 'user', content: parts.filter(Boolean).join('\n\n') },
  ];
}

/** The prose of a reply, without code, and without the half sentence of one that was cut off. */
export function readInstruction(reply: string, cutOff: boolean): string {
  const prose = reply
    .split('```')
    .filter((_, at) => at % 2 === 0)
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim();
  return cutOff ? prose.slice(0, `${prose} `.lastIndexOf('. ') + 1) : prose;
}
