import { z } from 'zod';
import { edit, write } from './edit.js';
import { install } from './install.js';
import { read } from './read.js';
import { browse, run } from './run.js';
import { search } from './search.js';
import { defineTool, type Tool } from './tool.js';

const ask = defineTool({
  name: 'ask',
  description:
    'Asks the customer one question, or tells them what blocks you. If nobody is there to answer, the work stops. So use it only where you cannot go on, or a wrong guess would waste the work.',
  input: z.object({ question: z.string().min(1) }),
  subject: ({ question }) => question,
  async use({ question }, { effects, key }) {
    const answer = await effects.question(`${key}/question`, question);
    if (answer === null) return { text: question, halts: true };
    if (answer === '') return { text: 'The customer leaves it to you.' };
    return { text: `The customer answers:\n${answer}`, answer: `Asked "${question}", they said: ${answer}` };
  },
});

export const finish = defineTool({
  name: 'finish',
  description:
    'Ends your subtask. It may follow other calls in the same reply, and then counts only if they all succeed.',
  input: z.object({
    summary: z
      .string()
      .min(1)
      .describe(
        'A commit subject on the first line. Then, briefly, what the customer should know, or the answer to their question',
      ),
  }),
  subject: ({ summary }) => summary.split('\n', 1).join(),
  use: async ({ summary }) => ({ text: summary }),
});

export const coreTools: Tool[] = [read, search, edit, write, run, install, browse, ask, finish];
